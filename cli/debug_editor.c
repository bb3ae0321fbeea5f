/* libedit is loaded only here, since with the libraries behind it it would slow every other command's start.
 */
#include "cli/debug_editor.h"

#include <dlfcn.h>
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

enum { HISTORY_LINES = 1000, SCREEN_COLUMNS = 80 };

#define LIBEDIT_FUNCTIONS(X) \
    X(el_init)               \
    X(el_end)                \
    X(el_set) X(el_source) X(el_gets) X(el_line) X(el_insertstr) X(history_init) X(history_end) X(history)

struct editor {
#define X(name) __typeof__(name) *name;
    LIBEDIT_FUNCTIONS(X)
#undef X
    EditLine *line;
    History *lines;
    struct text history_path;
    ws_debugger *debugger;
};

/* A key's function is given only libedit's handle, and the function to ask that for more is in here. */
static struct editor the_editor;

static bool load_libedit(struct editor *editor)
{
    /* Debian numbers it differently from its authors. */
    void *library = dlopen("libedit.so.2", RTLD_NOW);
    bool is_whole = true;

    library = library ? library : dlopen("libedit.so.0", RTLD_NOW);
    if (!library)
        return false;
#define X(name) is_whole &= (*(void **)&editor->name = dlsym(library, #name)) != NULL;
    LIBEDIT_FUNCTIONS(X)
#undef X
    return is_whole;
}

static const char *prompt_text(EditLine *line)
{
    (void)line;
    return DEBUG_PROMPT;
}

static void list_names(const char *names)
{
    int column = SCREEN_COLUMNS;

    for (int length; *names; names += length + 1) {
        length = (int)strcspn(names, "\n");
        if (column + length > SCREEN_COLUMNS)
            column = printf("\n") - 1;
        column += printf("%.*s  ", length, names);
    }
    printf("\n");
}

/* What all the names start with. */
static size_t common_length(const char *names)
{
    size_t common = strcspn(names, "\n");

    for (const char *name = names; *name; name += strcspn(name, "\n") + 1)
        while (strncmp(name, names, common) != 0)
            common--;
    return common;
}

static unsigned char insert_completion(const LineInfo *info, char *names)
{
    size_t common = common_length(names), typed = MIN(common, (size_t)(info->cursor - info->buffer));
    bool is_only = !strchr(names, '\n')[1];

    while (strncmp(info->cursor - typed, names, typed) != 0)
        typed--;
    if (typed == common && !is_only) {
        list_names(names);
        return CC_REDISPLAY;
    }
    /* A command is followed by a space, but a variable may be followed by an index. */
    bool is_command = info->cursor - typed == info->buffer;
    names[common] = ' ';
    names[common + (is_only && is_command)] = '\0';
    the_editor.el_insertstr(the_editor.line, names + typed);
    return CC_REFRESH;
}

static unsigned char complete(EditLine *line, int key)
{
    const LineInfo *info = the_editor.el_line(line);
    struct text command = {0};

    (void)key;
    text_printf(&command, "complete %.*s", (int)(info->cursor - info->buffer), info->buffer);
    char *names = ws_debugger_send(the_editor.debugger, text_view(&command), command.length, &(ws_error){0});
    unsigned char outcome = names && *names ? insert_completion(info, names) : CC_ERROR;
    text_free(&command);
    free(names);
    return outcome;
}

/* $XDG_STATE_HOME/wavestep/history. Without a place for it, history lasts only for this run. */
static void find_history(struct text *path)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");

    if (state && *state)
        text_printf(path, "%s/wavestep/history", state);
    else if (home && *home)
        text_printf(path, "%s/.local/state/wavestep/history", home);
    for (char *slash = path->data; slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path->data, 0700);
        *slash = '/';
    }
}

struct editor *editor_open(ws_debugger *debugger)
{
    struct editor *editor = &the_editor;
    HistEvent event;

    setlocale(LC_CTYPE, "");
    if (!load_libedit(editor) || !(editor->line = editor->el_init("wavestep", stdin, stdout, stderr)))
        return NULL;
    editor->debugger = debugger;
    editor->el_set(editor->line, EL_PROMPT, prompt_text);
    editor->el_set(editor->line, EL_EDITOR, "emacs");
    editor->el_set(editor->line, EL_SIGNAL, 1);
    editor->el_set(editor->line, EL_ADDFN, "complete", "Complete a command or a name", complete);
    editor->el_set(editor->line, EL_BIND, "^I", "complete", NULL);
    editor->el_set(editor->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    editor->el_set(editor->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    editor->lines = editor->history_init();
    if (editor->lines) {
        find_history(&editor->history_path);
        editor->history(editor->lines, &event, H_SETSIZE, HISTORY_LINES);
        editor->history(editor->lines, &event, H_SETUNIQUE, 1);
        editor->history(editor->lines, &event, H_LOAD, text_view(&editor->history_path));
        editor->el_set(editor->line, EL_HIST, editor->history, editor->lines);
    }
    editor->el_source(editor->line, NULL);
    return editor;
}

const char *editor_read(struct editor *editor)
{
    HistEvent event;
    int count;
    const char *line = editor->el_gets(editor->line, &count);

    if (line && editor->lines && line[strspn(line, " \t\r\n")])
        editor->history(editor->lines, &event, H_ENTER, line);
    return line;
}

void editor_close(struct editor *editor)
{
    HistEvent event;

    if (!editor)
        return;
    editor->el_end(editor->line);
    if (editor->lines) {
        editor->history(editor->lines, &event, H_SAVE, text_view(&editor->history_path));
        editor->history_end(editor->lines);
    }
    text_free(&editor->history_path);
}

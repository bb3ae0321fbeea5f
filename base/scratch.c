#include "base/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

char *scratch_create(ws_error *error)
{
    const char *parent = getenv("TMPDIR");
    struct text pattern = {0};

    parent = parent && *parent == '/' ? parent : "/tmp";
    text_printf(&pattern, "%s/wavestep-XXXXXX", parent);
    char *directory = text_take(&pattern);
    if (directory && mkdtemp(directory))
        return directory;
    error_set(error, WS_BAD_INPUT, "cannot make a temporary directory in %s: %s", parent, strerror(errno));
    free(directory);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(char *directory)
{
    enum { OPEN_DIRECTORIES = 8 };

    if (directory)
        nftw(directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    free(directory);
}

bool directory_create(const char *path, ws_error *error)
{
    char *parent = strdup(path);
    if (!parent)
        return error_out_of_memory(error);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parent, 0777);
        *slash = '/';
    }
    free(parent);

    struct stat status;
    int cause = mkdir(path, 0777) ? errno : 0;
    if (!stat(path, &status) && S_ISDIR(status.st_mode))
        return true;
    return error_set(error, WS_BAD_INPUT, "%s: cannot make the directory: %s", path, strerror(cause));
}

/* What all commands' output has in common. */
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/json.h"
#include "cli/cli.h"

int fail(const struct invocation *invocation, const ws_error *error)
{
    stop_progress();
    fprintf(stderr, "wavestep: %s\n", error->message);
    if (invocation->json) {
        char *text = json_take(json_pack("{sbsisos[]}", "ok", false, "status", error->status, "error",
                                         json_text(error->message), "findings"));
        puts(text ? text : "{\"ok\": false}");
        free(text);
    }
    return (int)error->status;
}

int print_document(const struct invocation *invocation, char *json, void (*print)(const json_t *document),
                   int status)
{
    json_t *document = json && !invocation->json ? json_loads(json, 0, NULL) : NULL;

    stop_progress();
    if (document) {
        print(document);
    } else if (json && invocation->json) {
        puts(json);
    } else {
        ws_error error;
        error_out_of_memory(&error);
        status = fail(invocation, &error);
    }
    json_decref(document);
    free(json);
    return status;
}

const char *string_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

long long integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

const char *style(enum style which)
{
    static const char *const escapes[] = {"\033[0m",    "\033[1m",    "\033[2m",
                                          "\033[1;31m", "\033[1;32m", "\033[1;33m"};
    return isatty(STDOUT_FILENO) && !getenv("NO_COLOR") ? escapes[which] : "";
}

/* Doubles four numbers with libwavestep. Build it with:
 *     cc library.c $(pkg-config --cflags --libs wavestep)
 * and give it examples/twice.comp. */
#include <stdio.h>
#include <wavestep.h>

int main(int argc, char **argv)
{
    float data[4] = {1, 2, 3, 4};
    ws_error error = {WS_BAD_INPUT, "name a kernel"};

    ws_module *module = argc == 2 ? ws_module_open(argv[1], NULL, NULL, &error) : NULL;
    ws_kernel *kernel = module ? ws_kernel_create(module, NULL, NULL, 0, &error) : NULL;
    ws_dispatch *dispatch = kernel ? ws_dispatch_create(kernel, &error) : NULL;
    ws_buffer *buffer = dispatch ? ws_buffer_create(data, sizeof data, &error) : NULL;
    ws_options *options = buffer ? ws_options_create(&error) : NULL;
    bool ready = options && ws_options_set(options, "wave", "64", &error) &&
                 ws_dispatch_set_grid(dispatch, 1, (uint32_t[]){1, 1, 1}, NULL, NULL, &error) &&
                 ws_dispatch_set_buffer(dispatch, 0, 0, buffer, 0, sizeof data, &error);
    ws_report *report = ready ? ws_dispatch_run(dispatch, options, &error) : NULL;
    ws_status status = report ? ws_report_status(report) : error.status;

    if (report)
        printf("%g %g %g %g\n", data[0], data[1], data[2], data[3]);
    else
        fprintf(stderr, "%s\n", error.message);
    ws_report_free(report);
    ws_options_free(options);
    ws_dispatch_free(dispatch);
    ws_buffer_free(buffer);
    ws_kernel_free(kernel);
    ws_module_free(module);
    return (int)status;
}

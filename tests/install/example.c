/* Lists the failures in the inputs named, then prints a script that reproduces one. */
#include <torchdig/torchdig.h>

static td_error *explain(td_dig *dig)
{
    const td_failure_info *failure;
    for (size_t i = 0; (failure = td_dig_failure(dig, i)); i++)
        printf("# %s in compile %s\n", failure->type ? failure->type : "An error",
               failure->compile ? failure->compile : "?");

    td_repro_options options = {.device = "cpu"};
    td_target no_file = {0};
    td_printer printer = {.file = stdout};
    return td_repro(dig, &options, &no_file, &printer);
}

int main(int argc, char **argv)
{
    td_dig *dig = NULL;
    td_error *error = td_dig_open(&dig, (const char *const *)argv + 1, (size_t)argc - 1, NULL);
    if (!error)
        error = explain(dig);
    td_dig_close(dig);
    if (!error)
        return 0;

    (void)fprintf(stderr, "libtorchdig %s: %s\n", td_version(), td_error_message(error));
    td_error_free(error);
    return 1;
}

/* `check`: examines every file of a cache, and names one file for each fault. */
#include <limits.h>
#include <sys/stat.h>

#include "base/text.h"
#include "check/print_problems.h"
#include "input/mapping.h"
#include "model/dig.h"

typedef struct {
    const td_dig *dig;
    td_arena arena;
    td_table paths, fx_keys;
    td_table cache_files;
    td_table half_read; /* The members of archives that could not be read to their end. */
    td_file_problems problems;
} checker;

typedef struct {
    td_mapping mapping;
    td_arena arena;
    td_problem problem;
} examiner;

static void checker_cleanup(checker *c) { td_arena_cleanup(&c->arena); }

static void examiner_cleanup(void *worker)
{
    examiner *e = worker;
    td_mapping_cleanup(&e->mapping);
    td_arena_cleanup(&e->arena);
}

static td_file_role role_of(const td_input *input)
{
    int role = td_name_index(td_file_role_names, TD_FILE_ROLE_COUNT, td_str_of(input->label));
    return (td_file_role)TD_MAX(role, 0);
}

static td_error *examine(void *context, void *worker, size_t task)
{
    const checker *c = context;
    const td_input *input = c->dig->model.inputs.items[task];
    examiner *e = worker;
    td_arena_cleanup(&e->arena);
    td_examination file = {&e->arena, input->source, role_of(input), {0}, &c->paths, &c->fx_keys};
    td_error *error =
        td_role_needs_bytes(file.role) ? td_mapping_open(&e->mapping, input->source->span) : NULL;
    file.bytes = e->mapping.bytes;
    if (!error)
        error = td_examine(&file);
    error = td_mapping_conclude(&e->mapping, input->source->path, error);
    e->problem = file.problem;
    if (td_error_code(error) == TD_ERR_LIMIT)
        e->problem = (td_problem){"limit", false,
                                  td_format(&e->arena, "not checked: %s", td_error_message(error))};
    else if (error ? td_change_explains(input->source, error)
                   : e->problem.is_error && td_is_being_written(input->source))
        e->problem = (td_problem){"busy", false,
                                  "a job is writing it or has removed it, so it was not judged"};
    else
        return error;
    td_error_free(error);
    return NULL;
}

static const char *keep(checker *c, const char *text)
{
    return text ? td_str_copy(&c->arena, td_str_of(text)).data : NULL;
}

static void add(checker *c, const char *path, td_problem problem)
{
    problem.message = keep(c, problem.message);
    problem.symptom = keep(c, problem.symptom);
    problem.remove = keep(c, problem.remove);
    TD_PUSH(&c->arena, c->problems.list, (td_file_problem){path, problem});
    c->problems.errors += problem.is_error;
}

static td_error *collect(void *context, void *worker, size_t task)
{
    checker *c = context;
    const td_source *source = c->dig->model.inputs.items[task]->source;
    examiner *e = worker;
    td_problem *problem = &e->problem;
    /* Triton compiles a kernel again only if its group file is gone, whatever else is. */
    td_str folder = td_path_parent(td_str_of(source->path));
    if (problem->is_error && td_table_get(&c->paths, folder))
        problem->remove = td_str_copy(&e->arena, folder).data;
    if (!source->span.file->path)
        problem->remove = NULL;
    if (problem->code && !td_table_find(&c->half_read, td_str_of(source->path)))
        add(c, source->path, *problem);
    return NULL;
}

static void index_files(checker *c)
{
    TD_EACH (each, c->dig->model.inputs) {
        const td_input *input = *each;
        td_str path = td_str_of(input->source->path);
        td_file_role role = role_of(input);
        td_table_first(&c->arena, &c->paths, path);
        if (input->format == TD_INPUT_CACHE)
            td_table_first(&c->arena, &c->cache_files, path);
        if (role == TD_FILE_FX_ENTRY)
            td_table_first(&c->arena, &c->fx_keys, td_path_name(td_path_parent(path)));
        if (role == TD_FILE_TRITON_GROUP && td_is_triton_folder(td_path_name(td_path_parent(path))))
            td_table_set(&c->arena, &c->paths, td_path_parent(path), input);
    }
    TD_EACH (warning, c->dig->warnings)
        if (td_same(warning->code, "archive"))
            td_table_first(&c->arena, &c->half_read, td_str_of(warning->where));
}

/* The file on disk that is, or holds, `path`. Empty if it came from a pipe. */
static td_str file_around(checker *c, td_str path)
{
    for (struct stat status; path.size && path.size < PATH_MAX; path = td_path_parent(path))
        if (stat(td_str_copy(&c->arena, path).data, &status) == 0)
            return td_str_head(path, S_ISREG(status.st_mode) ? path.size : 0);
    return TD_LITERAL("");
}

/* An archive is reported once, however many of its members suffer. */
static void add_archive(checker *c, td_table *reported, const td_warning *warning)
{
    td_str where = td_str_of(warning->where), file = file_around(c, where);
    td_str archive = td_str_copy(&c->arena, file.size ? file : where);
    if (!td_table_first(&c->arena, reported, archive))
        return;
    td_str member = td_str_skip(where, archive.size + 1);
    td_problem problem = {"archive", true, warning->message};
    if (member.size)
        problem.message = td_format(&c->arena, "%s: %s", td_text_clip(&c->arena, member, SIZE_MAX),
                                    warning->message);
    if (td_str_ends(archive, ".pt2")) {
        bool is_cut = td_table_find(&c->half_read, archive);
        problem.symptom =
            is_cut ? TD_UNREADABLE_PACKAGE : "an error from loading it, or none and wrong results";
        problem.remove = file.size ? archive.data : NULL;
    }
    add(c, archive.data, problem);
}

/* Reading reports a damaged cache file only if entries were not skipped; examine() always does. */
static bool is_examined(const checker *c, const td_warning *warning)
{
    return td_is_one_of(td_str_of(warning->code), TD_WORDS("damaged", "checksum", "limit")) &&
           td_table_find(&c->cache_files, td_str_of(warning->where));
}

/* Reading has already met the damage of archives and logs. */
static void add_warnings(checker *c)
{
    td_table reported = {0};
    TD_EACH (warning, c->dig->warnings) {
        if (td_same(warning->code, "archive"))
            add_archive(c, &reported, warning);
        else if (!is_examined(c, warning))
            add(c, warning->where, (td_problem){warning->code, false, warning->message});
    }
}

static void add_cached_failures(checker *c)
{
    TD_EACH (each, c->dig->model.failures) {
        const td_failure *failure = *each;
        td_str path = td_str_of(failure->input->source->path);
        if (!failure->compile || !failure->compile->is_stored)
            continue;
        const char *message =
            td_format(&c->arena, "a failed compile is cached: [%s] %s", failure->type,
                      td_text_clip(&c->arena, td_str_of(failure->message), 200));
        add(c, path.data,
            (td_problem){"cached_failure", true, message,
                         "'Got a cached failed neff', until --retry_failed_compilation is given",
                         td_str_copy(&c->arena, td_path_parent(path)).data});
    }
}

static td_error *check(td_dig *dig, const td_printer *printer, bool *healthy)
{
    TD_AUTO(checker) c = {.dig = dig, .problems.files = dig->model.inputs.count};
    index_files(&c);
    td_tasks tasks = {dig->model.inputs.count, &c,      sizeof(examiner),
                      examiner_cleanup,        examine, collect};
    TD_TRY(td_dig_run(dig, "Checking", tasks));
    add_warnings(&c);
    add_cached_failures(&c);

    TD_AUTO(td_out) out = td_out_to(printer);
    (printer->json ? td_put_problems : td_print_problems)(&out, &c.problems);
    *healthy = c.problems.errors == 0;
    return td_out_finish(&out);
}

td_error *td_check(td_dig *dig, const td_printer *printer, bool *healthy)
{
    return td_conclude(check(dig, printer, healthy));
}

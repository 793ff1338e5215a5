/* `check`: examines every file of a cache, and reports errors before warnings. */
#include "base/json_out.h"
#include "base/parallel.h"
#include "base/text.h"
#include "check/problem.h"
#include "input/mapping.h"
#include "model/model.h"

enum { ERROR_ROWS = 20, WARNING_ROWS = 2 };

typedef struct {
    const char *path;
    td_problem problem;
} finding;

typedef struct {
    const td_dig *dig;
    td_arena arena;
    td_table paths, fx_keys;
    TD_VEC(finding) findings;
    size_t errors;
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
    int role = td_name_index(td_file_role_names, TD_FILE_ROLE_COUNT, td_str_of(input->format));
    return (td_file_role)TD_MAX(role, 0);
}

static td_error *examine(void *context, void *worker, size_t task)
{
    const checker *c = context;
    const td_input *input = &c->dig->inputs.items[task];
    examiner *e = worker;
    td_arena_cleanup(&e->arena);
    td_examination file = {&e->arena, input->source, role_of(input), {0}, &c->paths, &c->fx_keys};
    td_error *error =
        td_role_needs_bytes(file.role) ? td_mapping_open(&e->mapping, input->source->span) : NULL;
    file.bytes = e->mapping.bytes;
    if (!error)
        error = td_examine(&file);
    e->problem = file.problem;
    if (td_error_code(error) == TD_ERR_IO
            ? td_source_has_changed(input->source)
            : !error && e->problem.is_error && td_is_being_written(input->source)) {
        td_error_free(error);
        e->problem = (td_problem){"busy", false, "a job is writing it, so it was not judged"};
        return NULL;
    }
    return error;
}

static const char *keep(checker *c, const char *text)
{
    return text ? td_str_copy(&c->arena, td_str_of(text)).data : NULL;
}

static void add(checker *c, const char *path, td_problem problem)
{
    problem.message = keep(c, problem.message);
    problem.remove = keep(c, problem.remove);
    TD_PUSH(&c->arena, c->findings, (finding){path, problem});
    c->errors += problem.is_error;
}

static td_error *collect(void *context, void *worker, size_t task)
{
    checker *c = context;
    const td_source *source = c->dig->inputs.items[task].source;
    examiner *e = worker;
    td_problem *problem = &e->problem;
    /* Triton compiles a kernel again only if its group file is gone, whatever else is. */
    td_str folder = td_path_parent(td_str_of(source->path));
    if (problem->is_error && td_table_get(&c->paths, folder))
        problem->remove = td_str_copy(&e->arena, folder).data;
    if (!source->span.file->path)
        problem->remove = NULL;
    if (problem->code)
        add(c, source->path, *problem);
    return NULL;
}

static void index_files(checker *c)
{
    TD_EACH (input, c->dig->inputs) {
        td_str path = td_str_of(input->source->path);
        td_file_role role = role_of(input);
        td_table_first(&c->arena, &c->paths, path);
        if (role == TD_FILE_FX_ENTRY)
            td_table_first(&c->arena, &c->fx_keys, td_path_name(td_path_parent(path)));
        if (role == TD_FILE_TRITON_GROUP && td_path_parent(path).size)
            td_table_set(&c->arena, &c->paths, td_path_parent(path), input);
    }
}

/* Reading has already met the damage of archives and logs. */
static void add_warnings(checker *c)
{
    TD_EACH (warning, c->dig->warnings) {
        bool is_archive = td_same(warning->code, "archive");
        add(c, warning->where,
            (td_problem){warning->code, is_archive, warning->message,
                         is_archive && td_str_has(td_str_of(warning->where), ".pt2")
                             ? "RuntimeError: failed reading zip archive"
                             : NULL});
    }
}

static void add_cached_failures(checker *c)
{
    TD_EACH (failure, c->dig->failures) {
        td_str path = td_str_of(failure->source->path);
        if (!failure->compile || !failure->compile->is_stored)
            continue;
        const char *message =
            td_format(&c->arena, "a failed compile is cached: [%s] %s", failure->info.type,
                      td_text_clip(&c->arena, td_str_of(failure->info.message), 200));
        add(c, path.data,
            (td_problem){"cached_failure", true, message,
                         "'Got a cached failed neff', until --retry_failed_compilation is given",
                         td_str_copy(&c->arena, td_path_parent(path)).data});
    }
}

static void put_json(td_out *out, const checker *c)
{
    td_put_document(out);
    td_put_uint(out, "files", c->dig->inputs.count);
    td_put_array(out, "problems");
    TD_EACH (found, c->findings) {
        td_put_object(out, NULL);
        td_put_string(out, "path", found->path);
        td_put_string(out, "severity", found->problem.is_error ? "error" : "warning");
        td_put_string(out, "code", found->problem.code);
        td_put_string(out, "message", found->problem.message);
        td_put_string(out, "symptom", found->problem.symptom);
        td_put_string(out, "delete", found->problem.remove);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    td_put_object_end(out);
}

static void print_finding(td_out *out, const finding *found)
{
    const td_problem *problem = &found->problem;
    td_print_styled(out, problem->is_error ? TD_RED : TD_YELLOW, "%s",
                    problem->is_error ? "error" : "warning");
    td_print(out, ": %s\n  %s\n", td_text_clip(&out->scratch, td_str_of(found->path), SIZE_MAX),
             problem->message);
    if (problem->symptom)
        td_print(out, "  PyTorch shows: %s\n", problem->symptom);
    if (!problem->remove)
        return;
    TD_AUTO(td_buf) word = {0};
    td_text_shell_word(&word, td_str_of(problem->remove));
    td_print(out, "  To repair: rm %s-- %s\n", td_same(problem->remove, found->path) ? "" : "-r ",
             td_buf_cstr(&word));
}

static void print_text(td_out *out, const checker *c)
{
    td_table counts = {0};
    for (int errors = 1; errors >= 0; errors--) {
        TD_EACH (found, c->findings) {
            if (found->problem.is_error != errors)
                continue;
            const char *group =
                errors ? "errors" : td_format(&out->scratch, "'%s' warnings", found->problem.code);
            int64_t count = td_table_add(&out->scratch, &counts, td_str_of(group), 1);
            if (out->printer.all || count <= (errors ? ERROR_ROWS : WARNING_ROWS))
                print_finding(out, found);
        }
    }
    TD_EACH (group, counts.entries) {
        int64_t hidden =
            group->number - (td_str_is(group->key, "errors") ? ERROR_ROWS : WARNING_ROWS);
        if (hidden > 0 && !out->printer.all)
            td_print_styled(out, TD_DIM, "... and %lld more %s (--all shows them)\n",
                            (long long)hidden, group->key.data);
    }
    size_t files = c->dig->inputs.count, warnings = c->findings.count - c->errors;
    td_print(out, "Checked %zu file%s: %zu error%s, %zu warning%s.\n", files, td_plural(files),
             c->errors, td_plural(c->errors), warnings, td_plural(warnings));
}

static td_error *check(td_dig *dig, const td_printer *printer, bool *healthy)
{
    TD_AUTO(checker) c = {.dig = dig};
    index_files(&c);
    td_tasks tasks = {dig->inputs.count, &c, sizeof(examiner), examiner_cleanup, examine, collect};
    TD_TRY(td_tasks_run(&tasks, dig->options.jobs));
    add_warnings(&c);
    add_cached_failures(&c);

    TD_AUTO(td_out) out = td_out_to(printer);
    (printer->json ? put_json : print_text)(&out, &c);
    *healthy = c.errors == 0;
    return td_out_finish(&out);
}

td_error *td_check(td_dig *dig, const td_printer *printer, bool *healthy)
{
    return td_conclude(check(dig, printer, healthy));
}

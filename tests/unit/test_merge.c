/* What the extractors and merging make of several logs, as the library's callers see it. */
#include <unistd.h>

#include "base/staged.h"
#include "unit.h"

#define AT(time, pid) "V0101 " time ".000000 " #pid " torch/_dynamo/a.py:1] "
#define IDS(attempt) ", \"frame_id\": 0, \"frame_compile_id\": 0, \"attempt\": " #attempt
#define RANK(rank) ", \"rank\": " #rank
#define START(at, more) at "{\"dynamo_start\": {\"stack\": []}" IDS(0) more "}\n"
#define END(at, metrics, more) at "{\"compilation_metrics\": {" metrics "}" IDS(0) more "}\n"
#define TEXT(at, kind, attempt, text) at "{\"" kind "\": {}" IDS(attempt) "}\n\t" text "\n"
#define JOB(time, pid, more) START(AT(time, pid), more) END(AT(time, pid), "", more)
#define VERSION(pid, number)                                                                       \
    START(AT("10:00:00", pid), "")                                                                 \
    END(AT("10:00:00", pid), "\"pytorch_version\": \"" number "\"", "")
#define NOW AT("10:00:00", 7)
#define FAILED                                                                                     \
    START(NOW, "")                                                                                 \
    END(NOW, "\"fail_type\": \"InductorError\", \"fail_reason\": \"KeyError: x\"", "")
#define LOGGED(text) NOW "[0/0] " text "\n"
#define PRINTED_GRAPH                                                                              \
    LOGGED("TRACED GRAPH") LOGGED(" ===== AFTER POST GRAD =====") LOGGED(" a class G:")
#define TRACEBACK                                                                                  \
    "Traceback (most recent call last):\n  File \"job.py\", line 3, in f\n"                        \
    "torch._inductor.exc.InductorError: KeyError: x\n"
#define GRAPH_OF_RELU                                                                              \
    "class G(torch.nn.Module):\n"                                                                  \
    "\t    def forward(self, x):\n"                                                                \
    "\t        # File: job.py:9 in f, code: x.relu()\n"                                            \
    "\t        relu = torch.ops.aten.relu.default(x)\n"                                            \
    "\t        return (relu,)"
#define RELU_FAILED                                                                                \
    "\"fail_type\": \"InductorError\", \"fail_reason\": \"LoweringException: KeyError: x\\n  "     \
    "target: aten.relu.default\""
#define KERNEL "k = async_compile.triton('k', '''\n\tx\n\t''')"

typedef struct {
    const char *name;
    struct {
        const char *path, *text;
    } files[4];
    const char *expected;
} merge_case;

static merge_case cases[] = {
    {"a copy adds nothing",
     {{"a", JOB("10:00:00", 7, "")}, {"b", JOB("10:00:00", 7, "")}},
     "run: 0/0 ok;"},
    {"the longer of two copies counts",
     {{"a", START(NOW, "")}, {"b", JOB("10:00:00", 7, "")}},
     "run: 0/0 ok;"},
    {"ranks are one run",
     {{"a", JOB("10:00:00", 7, RANK(0))}, {"b", JOB("10:00:09", 8, RANK(1))}},
     "run: 0/0 ok; 0/0 ok;"},
    {"ranks in two folders are one run",
     {{"x/a", JOB("10:00:00", 7, RANK(0))}, {"y/b", JOB("10:00:09", 8, RANK(1))}},
     "run: 0/0 ok; 0/0 ok;"},
    {"a rank that comes again is a new run",
     {{"a", JOB("10:00:00", 7, RANK(0))},
      {"b", JOB("11:00:00", 8, RANK(0))},
      {"c", JOB("11:00:00", 9, RANK(1))}},
     "run: 0/0 ok;run: 0/0 ok; 0/0 ok;"},
    {"jobs in two folders are two runs",
     {{"x/a", JOB("10:00:00", 7, "")}, {"y/b", JOB("10:00:00", 8, "")}},
     "run: 0/0 ok;run: 0/0 ok;"},
    {"versions never mix",
     {{"a", VERSION(7, "2.8.0")}, {"b", VERSION(8, "2.9.0")}},
     "run 2.8.0: 0/0 ok;run 2.9.0: 0/0 ok;"},
    {"a console and its trace tell of one failure",
     {{"x/a", FAILED}, {"b", PRINTED_GRAPH TRACEBACK}},
     "run: 0/0 failed; KeyError in 0/0"},
    {"a console ends a compile that its trace left open",
     {{"x/a", START(NOW, "")}, {"b", PRINTED_GRAPH TRACEBACK}},
     "run: 0/0 failed; KeyError in 0/0"},
    {"a trace overrules the console's guess",
     {{"x/a", JOB("10:00:00", 7, "")}, {"b", PRINTED_GRAPH TRACEBACK}},
     "run: 0/0 ok; KeyError in none"},
    {"a failed op has the line that made it",
     {{"a", START(NOW, "") TEXT(NOW, "inductor_post_grad_graph", 0, GRAPH_OF_RELU)
                END(NOW, RELU_FAILED, "")}},
     "run: 0/0 failed; KeyError in 0/0 from job.py:9 0_0/inductor_post_grad_graph.py"},
    {"a discarded attempt does not take the plain name",
     {{"a", START(NOW, "") TEXT(NOW, "dynamo_output_graph", 0, "one")
                TEXT(NOW, "dynamo_output_graph", 1, "two") END(NOW, "", "")}},
     "run: 0/0 ok; 0_0/attempt_0/dynamo_output_graph.py 0_0/dynamo_output_graph.py"},
    {"a kernel has its wrapper's direction",
     {{"a", START(NOW, "") TEXT(NOW, "inductor_output_code", 0,
                                "# AOT ID: ['0_backward']\n\t" KERNEL) END(NOW, "", "")}},
     "run: 0/0 ok; triton k in 0_0/backward/kernels/k.py"},
};

static td_error *describe_runs(td_dig *dig, td_buf *out)
{
    for (size_t i = 0;; i++) {
        const td_run_info *run;
        TD_TRY(td_dig_get_run(dig, i, &run));
        if (!run)
            return NULL;
        td_buf_printf(out, "run%s%s:", run->version_count ? " " : "",
                      run->version_count ? run->versions[0].version : "");
        const td_compile_info *compile;
        for (size_t j = 0;; j++) {
            TD_TRY(td_dig_get_compile(dig, j, &compile));
            if (!compile)
                break;
            if (compile->run == run)
                td_buf_printf(out, " %s %s;", compile->id, compile->status);
        }
    }
}

static void describe_failures(const td_dig *dig, td_buf *out)
{
    const td_failure_info *failure;
    for (size_t i = 0; (failure = td_dig_failure(dig, i)); i++) {
        td_buf_printf(out, " %s in %s", failure->type,
                      failure->compile ? failure->compile : "none");
        if (failure->op_where)
            td_buf_printf(out, " from %s", failure->op_where);
    }
}

static td_error *describe(td_dig *dig, td_buf *out)
{
    TD_AUTO(td_buf) failures = {0};
    describe_failures(dig, &failures); /* First, since the other calls load what was skipped. */
    TD_TRY(describe_runs(dig, out));
    td_buf_add(out, td_buf_str(&failures));
    const td_kernel_info *kernel;
    TD_TRY(td_dig_get_kernel(dig, 0, &kernel));
    if (kernel)
        td_buf_printf(out, " %s %s in %s", kernel->language, kernel->name, kernel->path);
    for (size_t cursor = 0;;) {
        const td_artifact_info *graph;
        TD_TRY(td_dig_next_artifact(dig, &(td_filter){.kind = "graph"}, &cursor, &graph));
        if (!graph)
            return NULL;
        td_buf_printf(out, " %s", graph->path);
    }
}

static td_error *read_files(const merge_case *row, unsigned skip, td_buf *out)
{
    TD_AUTO(td_arena) arena = {0};
    TD_AUTO(td_staged) folder = {0}; /* Never committed, it goes again. */
    td_target target = {td_format(&arena, "%s/torchdig-merge", td_temporary_folder())};
    TD_TRY(td_staged_folder(&folder, &target));
    for (size_t i = 0; row->files[i].path; i++) {
        int fd;
        TD_TRY(td_staged_create(&folder, row->files[i].path, &fd));
        td_error *error = td_write_all(fd, td_str_of(row->files[i].text), row->files[i].path);
        close(fd);
        TD_TRY(error);
    }
    td_dig *dig;
    TD_TRY(td_dig_open(&dig, &folder.temporary, 1, &(td_read_options){.skip = skip}));
    td_error *error = describe(dig, out);
    td_dig_close(dig);
    return error;
}

static void test_merge(void **state)
{
    static const unsigned skips[] = {0, TD_SKIP_ARTIFACTS | TD_SKIP_COMPONENTS | TD_SKIP_ENTRIES};
    const merge_case *row = *state;
    for (size_t i = 0; i < TD_COUNT(skips); i++) {
        td_buf found = {0};
        assert_code(read_files(row, skips[i], &found), TD_OK);
        assert_str(td_buf_str(&found), row->expected);
        td_buf_cleanup(&found);
    }
}

int main(void)
{
    int failed = 0;
    RUN_TABLE(failed, test_merge, cases);
    return failed;
}

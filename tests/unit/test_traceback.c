#include "decode/traceback.h"
#include "unit.h"

typedef struct {
    const char *name, *text, *type, *message;
} unwrap_case;

static unwrap_case unwrap_cases[] = {
    {"keeps a plain exception", "ValueError: bad", "ValueError", "bad"},
    {"drops the module", "torch._dynamo.exc.Unsupported: print", "Unsupported", "print"},
    {"opens the backend's wrapper",
     "BackendCompilerFailed: backend='inductor' raised:\nKeyError: 'x'", "KeyError", "'x'"},
    {"opens wrappers in a row", "InductorError: LoweringException: AssertionError: \n  target: f",
     "AssertionError", "target: f"},
    {"keeps a wrapper whose message names no type", "InternalTorchDynamoError: list index: bad",
     "InternalTorchDynamoError", "list index: bad"},
    {"reads a compile worker's traceback",
     "InductorError: SubprocException: An exception occurred in a subprocess:\n\n"
     "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nOSError: full\n",
     "OSError", "full"},
    {"drops Dynamo's advice", "RuntimeError: no\n\nSet TORCHDYNAMO_VERBOSE=1 for more",
     "RuntimeError", "no"},
};

static void test_unwrap(void **state)
{
    const unwrap_case *row = *state;
    td_exception outer;
    assert_true(td_exception_parse(td_str_of(row->text), &outer));
    td_exception inner = td_exception_unwrap(outer);
    assert_str(inner.type, row->type);
    assert_str(inner.message, row->message);
}

int main(void)
{
    int failed = 0;
    RUN_TABLE(failed, test_unwrap, unwrap_cases);
    return failed;
}

#include "pytorch/source_files.h"

#include "base/words.h"
#include "pytorch/cache_names.h"

static const char *const package_folders[] = {"site-packages", "dist-packages", NULL};
static const char *const compiler_packages[] = {"torch", "triton", "functorch", "sympy", NULL};

/* A user's folder may be called torch too, so a checkout is known by what lies in it. Names that
 * start with an underscore are not listed. */
static const char *const torch_modules[] = {
    "accelerator", "amp",          "ao",
    "autograd",    "backends",     "compiler",
    "cuda",        "distributed",  "distributions",
    "export",      "func",         "functional.py",
    "fx",          "jit",          "library.py",
    "masked",      "mps",          "multiprocessing",
    "nested",      "nn",           "onnx",
    "optim",       "overrides.py", "package",
    "profiler",    "random.py",    "serialization.py",
    "sparse",      "storage.py",   "testing",
    "utils",       "xpu",          NULL,
};
static const char *const triton_modules[] = {
    "backends", "common",  "compiler",   "experimental", "knobs.py",
    "language", "runtime", "testing.py", NULL,
};

/* Code without a file that a person typed. */
static const char *const prompts[] = {"<stdin>", "<ipython-input-", "<python-input-",
                                      "<cell ",  "<command-",       NULL};

static bool is_in_name(char c) { return !td_is_path_separator(c); }

/* Takes the next folder or file name. A quoted Windows path has two backslashes after each. */
static inline td_str next_name(td_str *path)
{
    td_str name = td_str_take(path, is_in_name);
    td_str_take(path, td_is_path_separator);
    return name;
}

static td_str file_name(td_str path)
{
    size_t start = path.size;
    while (start > 0 && is_in_name(path.data[start - 1]))
        start--;
    return td_str_skip(path, start);
}

bool td_is_relative_to_torch(td_str path)
{
    td_str name = next_name(&path);
    return td_str_starts(name, "_") || td_is_one_of(name, torch_modules);
}

static bool is_checkout(td_str folder, td_str below)
{
    if (td_str_is(folder, "triton"))
        return td_is_one_of(next_name(&below), triton_modules);
    return td_str_is(folder, "torch") && td_is_relative_to_torch(below);
}

td_str td_path_in_package(td_str path)
{
    for (td_str above = path, below; td_str_rcut(above, "-packages", &above, NULL);) {
        below = td_str_skip(path, above.size - file_name(above).size);
        if (td_is_one_of(next_name(&below), package_folders))
            return below;
    }
    while (path.size) {
        td_str from = path, name = next_name(&path);
        if (is_checkout(name, path))
            return from;
    }
    return TD_LITERAL("");
}

bool td_path_matches(td_str path, td_str wanted)
{
    /* The paths of a table start alike, so the letter before ".py" rules out most of them. */
    bool is_folder = td_str_ends(wanted, "/");
    size_t from_end = strlen("a.py");
    if (!is_folder && td_str_at(path, path.size - from_end) != wanted.data[wanted.size - from_end])
        return false;
    size_t at = 0;
    for (const char *c = wanted.data; c < wanted.data + wanted.size; c++) {
        if (at < path.size && *c == '/' && td_is_path_separator(path.data[at])) {
            while (at < path.size && td_is_path_separator(path.data[at]))
                at++;
        } else if (at == path.size || path.data[at++] != *c) {
            return false;
        }
    }
    return at == path.size || is_folder;
}

td_str td_inductor_file_key(td_str path)
{
    td_str key = td_str_before(file_name(path), ".");
    return td_is_cache_hash(key, "c") ? key : TD_LITERAL("");
}

static bool is_generated(td_str path)
{
    if (td_str_starts(path, "<") || td_inductor_file_key(path).size)
        return true;
    while (path.size) {
        td_str name = next_name(&path);
        if (path.size &&
            (td_str_starts(name, "torchinductor_") || td_str_is(name, "torch_compile_cache")))
            return true;
    }
    return false;
}

/* "lib/python3.12/runpy.py", or "Python312\Lib\runpy.py" on Windows. */
static bool is_standard_library(td_str path)
{
    for (td_str above = {0}; path.size;) {
        td_str name = next_name(&path);
        if ((td_is_one_of(above, TD_WORDS("lib", "lib64")) && td_str_starts(name, "python3")) ||
            (td_str_starts(above, "Python3") && td_str_is(name, "lib")) || td_str_is(name, "Lib"))
            return true;
        above = name;
    }
    return false;
}

/* What pip writes for a package's command, such as "bin/torchrun". */
static bool is_entry_point(td_str path)
{
    td_str name = file_name(path);
    return !td_str_has(name, ".") && td_str_ends(td_str_head(path, path.size - name.size), "/bin/");
}

td_owner td_owner_of_file(td_str path)
{
    if (path.size == 0)
        return TD_OWNER_NONE;
    if (td_starts_with_one_of(path, prompts))
        return TD_OWNER_USER;
    if (td_str_starts(path, "<frozen "))
        return TD_OWNER_PYTHON;
    if (is_generated(path))
        return TD_OWNER_GENERATED;
    td_str package = td_path_in_package(path);
    if (package.size)
        return td_is_one_of(next_name(&package), compiler_packages) ? TD_OWNER_PYTORCH
                                                                    : TD_OWNER_PACKAGE;
    if (is_standard_library(path))
        return TD_OWNER_PYTHON;
    return is_entry_point(path) ? TD_OWNER_PACKAGE : TD_OWNER_USER;
}

bool td_is_dynamo_file(td_str path) { return td_str_has(path, "_dynamo"); }

td_str td_file_of_place(const char *place)
{
    td_str file = td_str_of(place);
    td_str_rcut(file, ":", &file, NULL);
    return file;
}

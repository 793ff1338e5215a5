/* Whose code a Python file is, by its path on any system. */
#ifndef TD_PYTORCH_SOURCE_FILES_H
#define TD_PYTORCH_SOURCE_FILES_H

#include "base/str.h"

/* The later, the more a line of it tells the user. */
typedef enum {
    TD_OWNER_NONE,      /* The path is empty. */
    TD_OWNER_GENERATED, /* Written by the compiler, or made from a string. */
    TD_OWNER_PYTHON,
    TD_OWNER_PYTORCH, /* With Triton and SymPy, which its compiler works with. */
    TD_OWNER_PACKAGE, /* Any other installed package. */
    TD_OWNER_USER,
} td_owner;

td_owner td_owner_of_file(td_str path);

/* The file of "FILE:LINE"; empty for NULL. */
td_str td_file_of_place(const char *place);

static inline td_owner td_owner_of_place(const char *place)
{
    return td_owner_of_file(td_file_of_place(place));
}

/* Whether a model may be written in the file: it is the user's or an installed package's. */
static inline bool td_is_user_file(td_str path)
{
    return td_owner_of_file(path) >= TD_OWNER_PACKAGE;
}

/* The path from its package's folder on, such as "torch/_inductor/ir.py". Empty if the file is in
 * no installed package and no checkout of PyTorch or Triton. */
td_str td_path_in_package(td_str path);

/* Whether `path` is the Python file `wanted` or, if that ends with a slash, lies below it. */
bool td_path_matches(td_str path, td_str wanted);

/* The name under which Inductor's cache keeps a file, "c" and a hash; or empty. */
td_str td_inductor_file_key(td_str path);

/* Whether a relative path, as some messages print it, leads into the torch package. */
bool td_is_relative_to_torch(td_str path);

bool td_is_dynamo_file(td_str path);

#endif

/*
 * libtorchdig reads what PyTorch's compiler leaves behind, and never runs any of it.
 *
 * Open the inputs once with td_dig_open(), then ask questions of the result. The library writes
 * only to the streams and paths that it is given and to TMPDIR, and never exits. Use a td_dig from
 * one thread at a time; different ones are independent.
 *
 * Zero every options structure before filling it: zero is each field's default, and later releases
 * take new fields out of `reserved`. A NULL filter or options pointer means all defaults; other
 * pointers may be NULL only where their comment says so.
 */
#ifndef TD_TORCHDIG_TORCHDIG_H
#define TD_TORCHDIG_TORCHDIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <torchdig/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The library's version, such as "1.2.3". */
TD_API const char *td_version(void);

/** Everything found in a set of inputs. */
typedef struct td_dig td_dig;

/**
 * Work that td_dig_open() may leave out, to save time. Each function names what it needs, and all
 * but td_check() need entries. A function that needs what was skipped reads the inputs again, so
 * skipping costs at worst time, and never changes an answer.
 */
enum {
    TD_SKIP_ARTIFACTS = 1 << 0,  /**< Kernels, the timeline and other derived files. */
    TD_SKIP_CHECKSUMS = 1 << 1,  /**< In logs above 32 MiB, the MD5s of payloads not in use. */
    TD_SKIP_COMPONENTS = 1 << 2, /**< The components of cache keys. */
    TD_SKIP_ENTRIES = 1 << 3,    /**< All that is inside cache entries and other binary files. */
};

typedef struct {
    unsigned skip; /**< TD_SKIP_* flags. */
    unsigned jobs; /**< Threads; 0 is one a core, up to 16. It never changes a result. */
    /** Optional. Told how far long work on this dig has come: from any thread, one at a time. */
    void (*progress)(void *context, const char *task, uint64_t done, uint64_t total);
    void *progress_context;
    uint64_t reserved[6];
} td_read_options;

/**
 * Read files, folders, archives, bundles or "-" (standard input).
 *
 * Damage inside an input is a warning, not an error. Files are read again when their artifacts are
 * asked for, so they must stay in place until td_dig_close().
 *
 * @param[out] out Untouched on error.
 * @return NULL; TD_ERR_IO if an input cannot be opened; TD_ERR_UNRECOGNISED if none is ours.
 */
TD_API TD_NODISCARD td_error *td_dig_open(td_dig **out, const char *const *inputs, size_t count,
                                          const td_read_options *options);

/**
 * Read the inputs again if any of `parts`, which are TD_SKIP_* flags, was skipped. What the dig has
 * handed out stays valid. The other functions call this as they need to.
 */
TD_API TD_NODISCARD td_error *td_dig_load(td_dig *dig, unsigned parts);

/** Release a dig and every string that it handed out. NULL is allowed. */
TD_API void td_dig_close(td_dig *dig);

/** Something wrong with an input. */
typedef struct {
    const char *code; /**< A stable word, such as "checksum". */
    const char *message;
    const char *where; /**< "FILE" or "FILE:LINE". */
} td_warning;

/** Warning number `index`, or NULL past the last. Valid until the next question to this dig. */
TD_API const td_warning *td_dig_warning(const td_dig *dig, size_t index);

/** An error that PyTorch met. What is unknown is NULL, or -1. */
typedef struct {
    const char *compile; /**< Such as "2/0". */
    int rank;
    const char *stage; /**< "dynamo", "aotautograd", "inductor", "backend", "export" or "neuron". */
    const char *type;  /**< The innermost exception's bare name. */
    const char *message;
    const char *where;  /**< The user's "FILE:LINE". */
    const char *during; /**< "compile" or "run". */
    const char *phase;  /**< Within the stage, such as "lowering". */
    const char *cause;  /**< The one line that says what is wrong. */
    const char *kernel;
    const char *op;        /**< Such as "aten.sort.default". */
    const char *op_where;  /**< The "FILE:LINE" that made the op or the kernel. */
    const char *raised_at; /**< The "FILE:LINE" that raised the exception. */
    const char *raised_in; /**< That line's function. */
    const char *raised_by; /**< That line's statement. */
    const char *advice;    /**< What to do, if it is no bug of the compiler's. */
} td_failure_info;

/** Failure number `index`, or NULL past the last. Valid until td_dig_close(). */
TD_API const td_failure_info *td_dig_failure(const td_dig *dig, size_t index);

/** Where a report goes, and in what form. */
typedef struct {
    FILE *file;    /**< Required. It stays open. */
    bool json;     /**< One JSON object in place of text. */
    bool all;      /**< Do not summarise long lists. */
    bool colour;   /**< Use ANSI colours in text. */
    bool terminal; /**< Escape control characters even in artifacts and scripts. */
    uint64_t reserved[2];
} td_printer;

/** Selects artifacts. Each field is a comma-separated list of values, or NULL for any. */
typedef struct {
    const char *kind;    /**< Such as "runnable,graph". */
    const char *compile; /**< Such as "2/0". */
    const char *rank;    /**< Such as "0,3". */
    uint64_t reserved[2];
} td_filter;

/** The values of `kind`, and the states of a lookup, from 0; NULL past the last. */
TD_API const char *td_kind_name(size_t index);
TD_API const char *td_state_name(size_t index);

/** A file or folder to create, with any missing folders above it. It appears whole or not at all.
 */
typedef struct {
    const char *path;
    bool force; /**< Replace what torchdig wrote there, unless it is or holds an input. */
    uint64_t reserved[2];
} td_target;

/*
 * What was found, as data. The dig owns these structures until td_dig_close(), and later releases
 * may add members at their ends. What is unknown is NULL, -1 or NaN. Each function sets `*out` to
 * NULL past the last element, and leaves it untouched on an error.
 */

typedef struct {
    const char *name; /**< Such as "torch", "triton" or "gpu". */
    const char *version;
} td_version_info;

/** One job. */
typedef struct {
    const char *name; /**< The path that tells it from the others. */
    const td_version_info *versions;
    size_t version_count;
} td_run_info;

/** One compile of one function. */
typedef struct {
    const td_run_info *run;
    const char *id; /**< Such as "2/0". */
    int rank;
    const char *function;
    const char *where;  /**< The function's "FILE:LINE". */
    const char *status; /**< "ok", "failed" or "incomplete". */
    double seconds;
    size_t attempts; /**< More than 1 if Dynamo started again. */
    bool stored;     /**< Known only from what it left on disk, such as a cache entry. */
} td_compile_info;

/** A graph, generated code or another file in the inputs. td_cat() gives its bytes. */
typedef struct {
    const td_compile_info *compile;
    const char *path;
    const char *name; /**< What PyTorch calls it, such as "aot_backward_graph". */
    const char *kind; /**< Such as "graph". */
    int rank;
    bool backward;
} td_artifact_info;

typedef struct {
    const td_compile_info *compile;
    const char *name;
    const char *language; /**< Such as "triton" or "cpp". */
    const char *path;     /**< Of the artifact that is its source. */
    bool backward;
} td_kernel_info;

/** One question put to a cache, or one entry that lies in it. */
typedef struct {
    const td_compile_info *compile;
    const char *cache; /**< "fxgraph", "aotautograd", "vllm" or "neuron". */
    const char *state; /**< "hit", "miss", "bypass", "stored" or "unknown". */
    const char *key;
    const char *reason; /**< Of a bypass. */
    double seconds;     /**< Saved by a hit, or spent after anything else. */
    int rank;
    bool backward;
} td_lookup_info;

TD_API TD_NODISCARD td_error *td_dig_get_run(td_dig *dig, size_t index, const td_run_info **out);
TD_API TD_NODISCARD td_error *td_dig_get_compile(td_dig *dig, size_t index,
                                                 const td_compile_info **out);
TD_API TD_NODISCARD td_error *td_dig_get_lookup(td_dig *dig, size_t index,
                                                const td_lookup_info **out);

/** Needs artifacts. */
TD_API TD_NODISCARD td_error *td_dig_get_kernel(td_dig *dig, size_t index,
                                                const td_kernel_info **out);

/**
 * The next artifact that passes the filter. Needs artifacts.
 *
 * @param[in,out] cursor 0 for the first.
 */
TD_API TD_NODISCARD td_error *td_dig_next_artifact(td_dig *dig, const td_filter *filter,
                                                   size_t *cursor, const td_artifact_info **out);

/** Say what happened, failures first. */
TD_API TD_NODISCARD td_error *td_show(td_dig *dig, const td_printer *printer);

typedef struct {
    td_filter
        filter; /**< With `compile`, each such compile is shown in detail. `kind` is unused. */
    /** Comma-separated findings: "failure", "recompile", "recompile-limit", "graph-break",
     * "divergence" or "cudagraph-skip". A function that fell back to eager is no failure. */
    const char *fail_on;
    bool will_bundle, will_reduce; /**< The caller does so next, so it is not suggested. */
    uint64_t reserved[3];
} td_show_options;

/**
 * td_show() for a part of the job, or as a gate. A compile's details need artifacts.
 *
 * @param[out] unwanted How many findings `fail_on` names. May be NULL.
 * @return TD_ERR_USAGE if nothing passes the filter; TD_ERR_UNRECOGNISED if there are no such
 *         findings, but these inputs would not show them.
 */
TD_API TD_NODISCARD td_error *td_show_with(td_dig *dig, const td_show_options *options,
                                           const td_printer *printer, size_t *unwanted);

/**
 * Name damaged and unusable files in a cache. Changes nothing.
 *
 * @param[out] healthy Whether there were only warnings, or no problems at all.
 */
TD_API TD_NODISCARD td_error *td_check(td_dig *dig, const td_printer *printer, bool *healthy);

typedef struct {
    td_filter filter;
    const char *key;       /**< Only keys that start with this, with their components. */
    const char *component; /**< Only components whose names hold this; "*" stands for anything. */
    const char *fail_on;   /**< Comma-separated states, such as "miss,bypass". */
    uint64_t reserved[4];
} td_keys_options;

/**
 * List cache lookups, and the risks in their keys. Needs components.
 *
 * @param[out] unwanted How many of the listed lookups have a state that `fail_on` names.
 * @return TD_ERR_UNRECOGNISED if `fail_on` is set and no lookup says whether it hit.
 */
TD_API TD_NODISCARD td_error *td_keys(td_dig *dig, const td_keys_options *options,
                                      const td_printer *printer, size_t *unwanted);

/** Explain each lookup of the last input that was not a hit. Needs components. */
TD_API TD_NODISCARD td_error *td_why(td_dig *dig, const td_filter *filter,
                                     const td_printer *printer);

typedef struct {
    td_filter filter;
    const char
        *line; /**< Only kernels that come from this "FILE:LINE". FILE may be a path's end. */
    uint64_t reserved[4];
} td_kernels_options;

/**
 * List generated kernels and extern calls, with their ops and source lines. Needs artifacts.
 *
 * @return TD_ERR_USAGE if `line` has another form.
 */
TD_API TD_NODISCARD td_error *td_list_kernels(td_dig *dig, const td_kernels_options *options,
                                              const td_printer *printer);

typedef struct {
    td_filter before, after; /**< The ranks and compiles to take of each side. */
    uint64_t reserved[4];
} td_diff_options;

/**
 * Say what differs between two runs, causes first. Needs artifacts and components.
 *
 * @param after May be `before`. With equal filters, that dig must then hold two runs.
 * @param[out] differs Whether versions, settings, compiles, inputs, ops or kernels do.
 */
TD_API TD_NODISCARD td_error *td_diff(td_dig *before, td_dig *after, const td_diff_options *options,
                                      const td_printer *printer, bool *differs);

/** List artifacts. Needs artifacts and checksums. */
TD_API TD_NODISCARD td_error *td_list(td_dig *dig, const td_filter *filter,
                                      const td_printer *printer);

/**
 * Write one artifact's bytes. Needs artifacts.
 *
 * @param path What td_list() shows, or an ending of it; NULL if the filter leaves only one.
 * @return TD_ERR_USAGE unless exactly one artifact fits.
 */
TD_API TD_NODISCARD td_error *td_cat(td_dig *dig, const td_filter *filter, const char *path,
                                     const td_printer *printer);

/** Write artifacts and their manifest into a folder. Needs artifacts and checksums. */
TD_API TD_NODISCARD td_error *td_extract(td_dig *dig, const td_filter *filter,
                                         const td_target *target, const td_printer *printer);

typedef struct {
    td_filter filter;
    bool raw;            /**< PyTorch's own script, untouched. */
    bool no_gpu;         /**< Compiles for a GPU on a machine that has none. */
    bool accuracy;       /**< The script compares compiled results and gradients with eager's. */
    const char *device;  /**< Moves the graph there, such as to "cpu". */
    const char *imports; /**< Comma-separated modules that register the graph's custom ops. */
    const char *python;  /**< Runs the script with this program. That executes the log's code. */
    const char *graph;   /**< The path of the graph to take, in place of the one that failed. */
    double timeout;      /**< Seconds after which a run is stopped as a hang; 0 is 1,800. */
    const char *target;  /**< With no_gpu: the GPU, such as "H100", in place of the logged one. */
    const char *inputs;  /**< A file of real tensors, from torch.save(). Implies `accuracy`. */
    const char *kernel;  /**< The name of one Triton or C++ kernel, to take without its graph. */
    uint64_t reserved[3];
} td_repro_options;

/**
 * Write a script that reproduces the failure. Needs artifacts and components.
 *
 * What is known to stand in the script's way is added to the dig's warnings.
 *
 * @param target With a NULL path, the script goes to the printer in place of the summary.
 * @return TD_ERR_NO_ANSWER, with the reason, if no script can be made.
 */
TD_API TD_NODISCARD td_error *td_repro(td_dig *dig, const td_repro_options *options,
                                       const td_target *target, const td_printer *printer);

/** How far td_reduce() has come. With neither a task nor a note, it has stopped running code. */
typedef struct {
    const char *task; /**< Such as "Shrinking". */
    size_t ops;       /**< That are left; 0 until the script has been read. */
    size_t runs;
    double seconds;
    const char *note; /**< What the user should know at once. It comes with nothing else. */
} td_reduce_progress;

typedef struct {
    /** What to shrink; optional. Its `python` defaults to python3. Its `timeout` is that of the
     * whole reduction, and 0 is none. */
    const td_repro_options *repro;
    double hang; /**< Seconds after which a run is the failure; 0 is 120 if the log never ends. */
    void (*progress)(void *context, const td_reduce_progress *progress); /**< Optional. */
    void *progress_context;
    uint64_t reserved[8];
} td_reduce_options;

/**
 * Shrink the failure to a few ops, say what is to blame, and look for a way around it. This
 * executes the log's code, in as many processes at a time as the dig has jobs. Needs artifacts and
 * components.
 *
 * @param target Holds the best script so far from the first failing run on, and keeps it after an
 *               error or td_interrupt(). No process and no cache is left behind.
 * @return TD_ERR_NO_ANSWER, with the likely cause, if the failure does not reproduce.
 */
TD_API TD_NODISCARD td_error *td_reduce(td_dig *dig, const td_reduce_options *options,
                                        const td_target *target, const td_printer *printer);

typedef struct {
    td_filter filter;  /**< Narrows the logs too. */
    const char *mask;  /**< Comma-separated words to mask besides secrets and user names. */
    uint64_t max_size; /**< Of the compressed file; 0 is 25 MB. */
    bool no_redact;
    bool with_data; /**< Keep weights, and a folder's own pickles and bytecode. */
    bool dry_run;   /**< Report the same, and write nothing. */
    /** The job's NAME=value strings, ending with NULL, whose secrets are masked too. Optional. */
    const char *const *environment;
    /** Optional. Adds what td_reduce() finds, so the log's code is run and the bytes may vary. */
    const td_reduce_options *reduce;
    /** Optional. How to make the script, if `reduce` does not say. It is never run. */
    const td_repro_options *repro;
    uint64_t reserved[5];
} td_bundle_options;

/**
 * Write a masked .tar.gz that is the same bytes on every run. Needs a dig that skips nothing.
 *
 * @param target With a NULL path, the file is named from its content, in the current folder.
 */
TD_API TD_NODISCARD td_error *td_bundle(td_dig *dig, const td_bundle_options *options,
                                        const td_target *target, const td_printer *printer);

/** Refuse now what td_bundle() would refuse of these, such as before a long job is recorded. */
TD_API TD_NODISCARD td_error *td_bundle_check_options(const td_bundle_options *options,
                                                      const td_target *target);

/**
 * Compare a bundle, or an extracted folder, with its manifest.
 *
 * @param[out] intact Whether no file was changed, missing or added.
 */
TD_API TD_NODISCARD td_error *td_verify(const char *path, const td_printer *printer, bool *intact);

/**
 * Write one HTML page that works offline. Nothing in it is masked. Needs artifacts, checksums and
 * components.
 *
 * @return TD_ERR_USAGE if nothing passes the filter.
 */
TD_API TD_NODISCARD td_error *td_report(td_dig *dig, const td_filter *filter,
                                        const td_target *target, const td_printer *printer);

typedef struct {
    const char *get;    /**< Print only this field, such as "value.layers[0]". */
    const char *source; /**< The file that a .pyc is compared with. */
    uint64_t reserved[6];
} td_inspect_options;

/**
 * Decode one binary file, or "-" (standard input), and print what it holds.
 *
 * Damage is not an error: the report names it, and has what was read before it.
 *
 * @return TD_ERR_UNRECOGNISED for an unknown format; TD_ERR_NO_ANSWER if `get` names nothing.
 */
TD_API TD_NODISCARD td_error *td_inspect(const char *path, const td_inspect_options *options,
                                         const td_printer *printer);

#ifdef __cplusplus
}
#endif

#endif

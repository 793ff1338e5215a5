/* Errors are values: a function returns NULL, or an error that the caller frees. */
#ifndef TD_TORCHDIG_ERROR_H
#define TD_TORCHDIG_ERROR_H

#define TD_API __attribute__((visibility("default")))
#define TD_NODISCARD __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct td_error td_error;

/** The numbers are stable. Later releases may add more. */
typedef enum {
    TD_OK = 0,
    TD_ERR_USAGE = 1,        /**< An argument makes no sense. */
    TD_ERR_IO = 2,           /**< The system refused a read or a write. */
    TD_ERR_NO_MEMORY = 3,    /**< An allocation failed. */
    TD_ERR_UNRECOGNISED = 4, /**< An input is empty, or of no known format. */
    TD_ERR_TRUNCATED = 5,    /**< Data ends too early. */
    TD_ERR_MALFORMED = 6,    /**< Data contradicts its format. */
    TD_ERR_LIMIT = 7,        /**< Data exceeds a documented limit. */
    TD_ERR_EXISTS = 8,       /**< The output exists, and `force` is not set. */
    TD_ERR_NO_ANSWER = 9,    /**< The inputs do not hold what was asked for. */
    TD_ERR_INTERRUPTED = 10, /**< td_interrupt() was called. */
} td_code;

/** The error's kind; TD_OK for NULL. */
TD_API td_code td_error_code(const td_error *error);

/** Text for people, valid until the error is freed. It may quote an input, unescaped. */
TD_API const char *td_error_message(const td_error *error);

/** Release an error. NULL is allowed. */
TD_API void td_error_free(td_error *error);

/**
 * Make every running and later call in this process fail with TD_ERR_INTERRUPTED, after removing
 * its unfinished output. It cannot be undone, so call it only on the way out. Safe in a signal
 * handler.
 */
TD_API void td_interrupt(void);

#ifdef __cplusplus
}
#endif

#endif

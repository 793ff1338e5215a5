/* The components of a cache key, how their values are printed, and why a cache is bypassed. */
#ifndef TD_PYTORCH_CACHE_KEYS_H
#define TD_PYTORCH_CACHE_KEYS_H

#include "base/str.h"

typedef enum {
    TD_COMPONENT_SETTING, /* Any that is not named below. */
    TD_COMPONENT_GRAPH,
    TD_COMPONENT_GRAPH_HASH, /* Neuron names its graph by a number. */
    TD_COMPONENT_INPUT,
    TD_COMPONENT_IS_BACKWARD,
    TD_COMPONENT_DEVICE_INDEX,
    TD_COMPONENT_KERNEL_SOURCE,
    TD_COMPONENT_TORCH_VERSION,
    TD_COMPONENT_AUTOGRAD_CONFIG,
} td_component_kind;

/* `name` is such as "gm" or "example_inputs[3]". */
td_component_kind td_component_kind_of(const char *name);

typedef enum { TD_NUMBER_OTHER, TD_NUMBER_DEVICE_INDEX, TD_NUMBER_STORAGE } td_number_kind;

/* What the number that follows `text` in a printed value is. */
td_number_kind td_number_kind_after(td_str text);

/* Whether this field of a TensorMetadata changes whenever its shape does. */
bool td_field_follows_shape(td_str field);

/* Whether a call of `callee` is how a set is printed. */
bool td_is_set_type(td_str callee);

/* What to do about PyTorch's reason for a bypass; NULL if nothing is known. */
const char *td_remedy_for_bypass(const char *reason);

/* Makes "inductor_config[NAME]" into NAME. False for another component, whose name stays. */
bool td_take_inductor_setting(td_str *component);

#endif

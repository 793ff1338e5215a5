/* NVIDIA's machine code: an ELF file whose .nv sections describe the kernels. */
#ifndef TD_DECODE_CUBIN_H
#define TD_DECODE_CUBIN_H

#include "decode/elf.h"
#include "decode/elf_file.h"

td_error *td_cubin_decode(td_arena *arena, td_elf_file *file, td_elf *out);

#endif

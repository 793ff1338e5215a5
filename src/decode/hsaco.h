/* AMD's machine code: an ELF file with a MessagePack note that describes the kernels. */
#ifndef TD_DECODE_HSACO_H
#define TD_DECODE_HSACO_H

#include "decode/elf.h"
#include "decode/elf_file.h"

td_error *td_hsaco_decode(td_arena *arena, td_elf_file *file, td_elf *out);

#endif

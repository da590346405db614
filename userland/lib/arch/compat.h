/* SPDX-License-Identifier: GPL-2.0 */
/* The ELF header of the 32-bit programs that a 64-bit kernel of our own architecture runs. */
#ifndef OP_ARCH_COMPAT_H
#define OP_ARCH_COMPAT_H

#include <elf.h>

#ifdef __aarch64__
#define OP_COMPAT_MACHINE EM_ARM
#define OP_COMPAT_FLAGS EF_ARM_EABI_VER5
#else
#define OP_COMPAT_MACHINE EM_386
#define OP_COMPAT_FLAGS 0
#endif

#endif

// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/compat.h"
#include "directory.h"
#include "session/packed.h"
#include "vdso.h"

#define MAX_VDSO_BYTES (1 << 20)
#define PROGRAM_ADDRESS 0x100000

/* The least that the kernel will load as a 32-bit program. It has no code. */
static const struct empty_program {
	Elf32_Ehdr header;
	Elf32_Phdr segment;
} empty_program = {
	.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
				 EV_CURRENT },
		    .e_type = ET_EXEC,
		    .e_machine = OP_COMPAT_MACHINE,
		    .e_version = EV_CURRENT,
		    .e_flags = OP_COMPAT_FLAGS,
		    .e_phoff = sizeof(Elf32_Ehdr),
		    .e_ehsize = sizeof(Elf32_Ehdr),
		    .e_phentsize = sizeof(Elf32_Phdr),
		    .e_phnum = 1 },
	.segment = { .p_type = PT_LOAD,
		     .p_vaddr = PROGRAM_ADDRESS,
		     .p_filesz = sizeof(struct empty_program),
		     .p_memsz = sizeof(struct empty_program),
		     .p_flags = PF_R },
};

static void keep(struct op_image *image, const void *bytes, size_t size)
{
	image->contents = memcpy(op_calloc(size, 1), bytes, size);
	image->contents_size = size;
	/* So that a run under another kernel adds another image. */
	image->facts.text_hash = op_text_hash(OP_TEXT_HASH_SEED, image->contents, size);
}

/* Being traced, it stops as its exec ends. */
static void __attribute__((noreturn)) become_empty_program(void)
{
	char *const argv[] = { "oprofiled-vdso", NULL };
	int fd = memfd_create("empty", MFD_CLOEXEC);

	if (fd >= 0 && !op_write_all(fd, &empty_program, sizeof(empty_program)) &&
	    !ptrace(PTRACE_TRACEME, 0, NULL, NULL))
		fexecve(fd, argv, argv + 1);
	_exit(1);
}

static void copy_from_process(struct op_image *image, pid_t pid)
{
	char path[32], maps[2048], *line;
	uint64_t start, end;
	uint8_t *bytes;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/maps", (int)pid);
	line = read_text(AT_FDCWD, path, maps, sizeof(maps)) > 0 ? strstr(maps, "[vdso]") : NULL;
	while (line && line > maps && line[-1] != '\n')
		line--;
	if (!line || sscanf(line, "%" SCNx64 "-%" SCNx64, &start, &end) != 2 ||
	    end - start > MAX_VDSO_BYTES)
		return;
	snprintf(path, sizeof(path), "/proc/%d/mem", (int)pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	bytes = op_calloc(end - start, 1);
	if (pread(fd, bytes, end - start, start) == (ssize_t)(end - start))
		keep(image, bytes, end - start);
	free(bytes);
	close(fd);
}

/* The sampled process may be gone, and could have altered its copy. So make another. */
static void add_compat_vdso(struct op_image *image)
{
	pid_t pid = fork();
	int status;

	if (!pid)
		become_empty_program();
	if (pid < 0 || waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
		return;
	if (WSTOPSIG(status) == SIGTRAP)
		copy_from_process(image, pid);
	kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
}

static bool is_sampled(const struct op_session *session, uint32_t image)
{
	op_for_every_stack(stack, &session->stacks) {
		for (size_t i = 0; i < stack->nr_frames; i++) {
			if (stack->frames[i].image == image)
				return true;
		}
	}
	return false;
}

void add_vdso(struct op_session *session, uint32_t number)
{
	const ElfW(Ehdr) *own = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct op_image *image = &session->images[number];
	bool is_compat = image->facts.flags & OP_IMAGE_COMPAT;

	/* Every process of our own word size has the vDSO that we have. */
	if (own && is_compat == (sizeof(void *) < session->run.pointer_size))
		keep(image, own, own->e_shoff + own->e_shnum * own->e_shentsize);
	else if (is_compat && is_sampled(session, number))
		add_compat_vdso(image);
}

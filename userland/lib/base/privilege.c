// SPDX-License-Identifier: GPL-2.0
#include "base/privilege.h"

#include <errno.h>
#include <grp.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Distributions leave this one unused. Services run as "nobody", and could then signal us. */
#define UNUSED_ID 65533
/* From <linux/capability.h>, as the recorder builds without the kernel's headers. */
#define CAPABILITY_VERSION_3 0x20080522
#define CAP_DAC_READ_SEARCH 2

struct capability_header {
	uint32_t version;
	int pid;
};

struct capability_words {
	uint32_t effective;
	uint32_t permitted;
	uint32_t inheritable;
};

int op_drop_privilege(bool may_read)
{
	struct capability_header header = { .version = CAPABILITY_VERSION_3 };
	struct capability_words kept[2] = { 0 };
	int death_signal = 0;

	if (geteuid())
		return 0;
	/* A kernel without CONFIG_MULTIUSER has no user but root. */
	if (setgroups(0, NULL))
		return errno == ENOSYS ? 0 : -1;
	kept[0].permitted = kept[0].effective = may_read ? 1 << CAP_DAC_READ_SEARCH : 0;
	prctl(PR_GET_PDEATHSIG, &death_signal);
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_KEEPCAPS, may_read, 0, 0, 0) ||
	    setgid(UNUSED_ID) || setuid(UNUSED_ID) || syscall(SYS_capset, &header, kept))
		return -1;
	/* A change of user clears it. */
	return prctl(PR_SET_PDEATHSIG, death_signal, 0, 0, 0);
}

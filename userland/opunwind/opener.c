// SPDX-License-Identifier: GPL-2.0
/* Any user can have a file of theirs parsed, by running it. So the parser must not be root. */
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/base.h"
#include "base/privilege.h"
#include "driver/unwind_service.h"
#include "opener.h"
#include "symbols/opener.h"

/* A request is a path. Its answer is an errno, or 0 and a descriptor. */
struct answer {
	struct msghdr message;
	struct iovec part;
	int cause;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static int to_opener;

static void prepare(struct answer *answer)
{
	*answer = (struct answer){ .message = { .msg_iov = &answer->part,
						.msg_iovlen = 1,
						.msg_control = answer->control,
						.msg_controllen = sizeof(answer->control) },
				   .part = { &answer->cause, sizeof(answer->cause) } };
}

/* The parser may have been taken over, so it gets code alone: no core dump, and no other file. */
static int open_code(const char *path)
{
	struct op_error ignored;
	int fd = op_open_regular(path, 0, &ignored);
	unsigned char start[EI_NIDENT + sizeof(Elf32_Half)];

	if (fd < 0)
		return -1;
	if (pread(fd, start, sizeof(start), 0) == sizeof(start) &&
	    !memcmp(start, ELFMAG, SELFMAG) && (start[EI_NIDENT] | start[EI_NIDENT + 1]) != ET_CORE)
		return fd;
	close(fd);
	errno = ENOEXEC;
	return -1;
}

static void answer_request(int socket, const char *path)
{
	int fd = open_code(path), cause = errno;
	struct answer answer;
	struct cmsghdr *rights;

	prepare(&answer);
	rights = CMSG_FIRSTHDR(&answer.message);
	rights->cmsg_len = CMSG_LEN(sizeof(fd));
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(rights), &fd, sizeof(fd));
	if (fd < 0) {
		answer.cause = cause;
		answer.message.msg_controllen = 0;
	}
	if (sendmsg(socket, &answer.message, MSG_NOSIGNAL) < 0)
		_exit(1);
	if (fd >= 0)
		close(fd);
}

static void __attribute__((noreturn)) serve(int socket)
{
	char path[PATH_MAX + 1];
	ssize_t length;

	prctl(PR_SET_NAME, "opunwind-files");
	/* Or the daemon would not see the parser's pipes close. */
	for (int fd = 0; fd <= OP_BATCH_FD; fd++) {
		if (fd != socket)
			close(fd);
	}
	while ((length = recv(socket, path, PATH_MAX, 0)) > 0) {
		path[length] = '\0';
		answer_request(socket, path);
	}
	_exit(0);
}

static int ask_opener(const char *path)
{
	const struct cmsghdr *rights;
	struct answer answer;
	int fd;

	errno = ENAMETOOLONG;
	if (strlen(path) >= PATH_MAX)
		return -1;
	prepare(&answer);
	if (send(to_opener, path, strlen(path) + 1, MSG_NOSIGNAL) < 0 ||
	    recvmsg(to_opener, &answer.message, MSG_CMSG_CLOEXEC) <= 0)
		op_die("the process that opens files has ended");
	rights = CMSG_FIRSTHDR(&answer.message);
	errno = answer.cause ?: EMFILE;
	if (!rights || rights->cmsg_len < CMSG_LEN(sizeof(fd)))
		return -1;
	memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
	return fd;
}

static bool start_opener(void)
{
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	child = fork();
	if (child < 0)
		op_die("cannot start the process that opens files: %s", strerror(errno));
	close(ends[!!child]);
	if (!child)
		serve(ends[1]);
	to_opener = ends[0];
	op_file_opener = ask_opener;
	return true;
}

void leave_opening_to_root(void)
{
	/* A kernel without CONFIG_UNIX cannot pass descriptors, so there we keep the right to read. */
	if (!geteuid() && op_drop_privilege(!start_opener()))
		op_die("cannot give up root: %s", strerror(errno));
}

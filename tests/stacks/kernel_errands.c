// SPDX-License-Identifier: GPL-2.0
/* kernel_errands packets|calls|pages ROUNDS: work that is nearly all the kernel's. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "chain.h"

/* The loopback device receives each packet in a softirq, before send() returns. */
FRAME static int send_packets(int rounds)
{
	struct sockaddr_in own = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t size = sizeof(own);
	char byte = 0;

	if (bind(fd, (void *)&own, size) || getsockname(fd, (void *)&own, &size) ||
	    connect(fd, (void *)&own, size))
		return 1;
	while (rounds--) {
		if (send(fd, &byte, 1, 0) != 1 || recv(fd, &byte, 1, 0) != 1)
			return 1;
	}
	return 0;
}

/* These are so short that many samples fall in a prologue or an epilogue, near the stack's top. */
FRAME static int make_calls(int rounds)
{
	static const long numbers[] = { SYS_getppid, SYS_gettid, SYS_lseek, SYS_read,
					SYS_write,   SYS_fsync,	 SYS_ioctl, SYS_getpgid };
	int fd = open("/dev/null", O_RDWR);

	for (int i = 0; i < rounds; i++)
		syscall(numbers[i % 8], fd, 0, 0, 0, 0x5555, 0x6666);
	return fd < 0;
}

/* A client for a web server on port 8080, which then has most of the work. */
static int fetch_pages(int rounds)
{
	static const char request[] = "GET /page HTTP/1.0\r\n\r\n";
	const struct sockaddr_in server = {
		AF_INET, htons(8080), { htonl(INADDR_LOOPBACK) }, { 0 }
	};
	static char answer[4096];

	while (rounds--) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);

		if (connect(fd, (const void *)&server, sizeof(server)) ||
		    write(fd, request, sizeof(request) - 1) < 0)
			return 1;
		while (read(fd, answer, sizeof(answer)) > 0)
			;
		close(fd);
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	if (!strcmp(argv[1], "pages"))
		return fetch_pages(atoi(argv[2]));
	return (strcmp(argv[1], "packets") ? make_calls : send_packets)(atoi(argv[2])) != 0;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * filters: loads, runs and drops two eBPF programs of one size in turn, so that each takes the
 * other's place. "three" runs three times as much as "one". Prints where each lay.
 */
#include <linux/bpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LENGTH 1500
#define RUNS 1000
#define ROUNDS 8

static int bpf(enum bpf_cmd command, union bpf_attr *attributes)
{
	int result = syscall(SYS_bpf, command, attributes, sizeof(*attributes));

	if (result < 0) {
		perror("bpf");
		exit(1);
	}
	return result;
}

static void run(const char *name, int times)
{
	static struct bpf_insn code[LENGTH];
	static union bpf_attr load, test, query;
	static char packet[64];
	unsigned long long address = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (size_t)&address };

	for (int i = 0; i < LENGTH; i++)
		code[i] = (struct bpf_insn){ BPF_ALU64 | (i ? BPF_ADD : BPF_MOV), .imm = times };
	code[LENGTH - 1] = (struct bpf_insn){ BPF_JMP | BPF_EXIT };
	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insns = (size_t)code;
	load.insn_cnt = LENGTH;
	load.license = (size_t) "GPL";
	strncpy(load.prog_name, name, sizeof(load.prog_name) - 1);
	query.info.bpf_fd = test.test.prog_fd = bpf(BPF_PROG_LOAD, &load);

	test.test.data_in = (size_t)packet;
	test.test.data_size_in = sizeof(packet);
	test.test.repeat = times * RUNS;
	bpf(BPF_PROG_TEST_RUN, &test);
	query.info.info = (size_t)&info;
	query.info.info_len = sizeof(info);
	bpf(BPF_OBJ_GET_INFO_BY_FD, &query);
	printf("%llx %s\n", address >> 14, name);
	close(test.test.prog_fd);
	/* Its memory is freed after a grace period. */
	usleep(300000);
}

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		run("three", 3);
		run("one", 1);
	}
	return 0;
}

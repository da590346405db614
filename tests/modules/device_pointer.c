// SPDX-License-Identifier: GPL-2.0
/*
 * Spins as it loads with a device's address in the link register, as compiled drivers do,
 * and then in the frame pointer. It never reads the device. Nothing answers at that
 * address on QEMU's virt board, so anyone who does read it panics the kernel.
 */
#include <linux/io.h>
#include <linux/module.h>

#define UNASSIGNED_ADDRESS 0x090f0000
#define TURNS 20000000UL

#ifdef CONFIG_ARM64
#define SPIN_WITH(reg) \
	"mov x9, " reg "\n mov " reg ", %1\n1: subs %0, %0, #1\n b.ne 1b\n mov " reg ", x9"
#define SCRATCH "x9"
#define LINK_REGISTER "x30"
#define FRAME_POINTER "x29"
#else
#define SPIN_WITH(reg) \
	"mov ip, " reg "\n mov " reg ", %1\n1: subs %0, %0, #1\n bne 1b\n mov " reg ", ip"
#define SCRATCH "ip"
#define LINK_REGISTER "lr"
#define FRAME_POINTER "fp"
#endif

static noinline void hold_device_pointer(void __iomem *device)
{
	unsigned long first = TURNS, second = TURNS;

	asm volatile(SPIN_WITH(LINK_REGISTER) : "+r"(first) : "r"(device) : SCRATCH, "cc");
	asm volatile(SPIN_WITH(FRAME_POINTER) : "+r"(second) : "r"(device) : SCRATCH, "cc");
}

static int __init device_pointer_init(void)
{
	void __iomem *device = ioremap(UNASSIGNED_ADDRESS, PAGE_SIZE);

	if (!device)
		return -ENOMEM;
	hold_device_pointer(device + 64);
	iounmap(device);
	return 0;
}

module_init(device_pointer_init);
MODULE_DESCRIPTION("Keeps a device's address where a stack walk looks");
MODULE_LICENSE("GPL");

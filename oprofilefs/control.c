// SPDX-License-Identifier: GPL-2.0
/* The files that make things happen: buffer, enable, dump, dump_wait, mark and snapshot. */
#include <linux/capability.h>
#include <linux/uaccess.h>

#include "files.h"
#include "python.h"

static int buffer_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (!(file->f_mode & FMODE_READ))
		return -EINVAL;
	/* A stream has no position to lock, so commands can be written while a read waits. */
	stream_open(inode, file);
	return op_session_open(file->f_mode & FMODE_WRITE);
}

static int buffer_release(struct inode *inode, struct file *file)
{
	op_session_close();
	return 0;
}

static ssize_t buffer_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	return op_read(to, size, !(file->f_flags & O_NONBLOCK));
}

static ssize_t buffer_write(struct file *file, const char __user *from, size_t size,
			    loff_t *position)
{
	/* The longest kind. */
	struct op_interpreter_command command;
	int error;

	if (size < sizeof(command.command) || size > OP_MAX_COMMAND)
		return -EINVAL;
	error = copy_struct_from_user(&command, sizeof(command), from, size);
	return error ?: op_session_command(&command) ?: size;
}

static const struct file_operations buffer_operations = {
	.owner = THIS_MODULE,
	.open = buffer_open,
	.release = buffer_release,
	.read = buffer_read,
	.write = buffer_write,
	.poll = op_poll,
};

static int enable_show(struct seq_file *out, void *unused)
{
	seq_printf(out, "%d\n", op_is_enabled());
	return 0;
}

static ssize_t enable_write(struct file *file, const char __user *from, size_t size,
			    loff_t *position)
{
	char buffer[OP_MAX_WRITE + 1], *text;
	u64 value;

	if (!size)
		return 0;
	text = op_written_text(buffer, from, size, *position);
	if (IS_ERR(text))
		return PTR_ERR(text);
	if (kstrtou64(text, 0, &value))
		return -EINVAL;
	return op_enable(value) ?: size;
}

OP_DEFINE_FILE(enable, enable_write);

static ssize_t dump_write(struct file *file, const char __user *from, size_t size, loff_t *position)
{
	return op_dump_request() ?: size;
}

static const struct file_operations dump_operations = {
	.owner = THIS_MODULE,
	.write = dump_write,
	.llseek = noop_llseek,
};

static int dump_wait_show(struct seq_file *out, void *unused)
{
	int status = op_dump_wait();

	if (status < 0)
		return status;
	seq_printf(out, "%d\n", status);
	return 0;
}

OP_DEFINE_FILE(dump_wait, NULL);

/* Each write is one text, wherever in the file it falls. */
static ssize_t label_write(struct file *file, const char __user *from, size_t size,
			   loff_t *position)
{
	int (*act)(const char *text) = file_inode(file)->i_private;
	char buffer[OP_MAX_MARK + 2], *text;

	/* With room for a newline. */
	if (size >= sizeof(buffer))
		return -EINVAL;
	if (copy_from_user(buffer, from, size))
		return -EFAULT;
	buffer[size] = '\0';
	text = strim(buffer);
	if (strlen(text) > OP_MAX_MARK)
		return -EINVAL;
	/* Some shells write a line's end apart from its text. */
	return (*text ? act(text) : 0) ?: size;
}

static const struct file_operations label_operations = {
	.owner = THIS_MODULE,
	.write = label_write,
	.llseek = noop_llseek,
};

void op_add_control_files(struct op_directory root)
{
	op_add_file(root, "buffer", 0644, &buffer_operations, NULL);
	op_add_file(root, "enable", 0644, &enable_operations, NULL);
	op_add_file(root, "dump", 0666, &dump_operations, NULL);
	op_add_file(root, "dump_wait", 0444, &dump_wait_operations, NULL);
	op_add_file(root, "mark", 0200, &label_operations, op_mark);
	op_add_file(root, "snapshot", 0200, &label_operations, op_snapshot);
}

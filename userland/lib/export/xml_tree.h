/* SPDX-License-Identifier: GPL-2.0 */
/* A profile added up as classic OProfile's XML nests it. xml.c writes it. */
#ifndef OP_XML_TREE_H
#define OP_XML_TREE_H

#include "profile/aggregate.h"

/* An item's kind is its key's detail. The comments give its subject. */
enum op_xml_kind {
	/* An object. */
	OP_XML_BINARY,
	OP_XML_MODULE,
	/* A process's or a thread's id. */
	OP_XML_PROCESS,
	OP_XML_THREAD,
	/* A function. */
	OP_XML_SYMBOL,
	OP_XML_CALLER,
	OP_XML_CALLEE,
	/* A location. */
	OP_XML_DETAIL,
};

/* It must not be moved. */
struct op_xml_tree {
	const struct op_profile *profile;
	bool details;
	bool calls;
	bool by_thread;
	struct op_columns events;
	/* A class is an event on a CPU. Each is that of one of its groups. */
	struct op_columns classes;
	uint32_t *class_groups;
	struct op_aggregate items;
	struct op_families children;
	/* By item: whether it leads to a symbol that is listed; for a process, its program. */
	bool *shown;
	uint32_t *programs;
};

/* False if no symbol is left to show. Free @tree whatever the result. */
bool op_xml_tree_build(struct op_xml_tree *tree, const struct op_profile *profile, bool details,
		       bool calls);
void op_xml_tree_free(struct op_xml_tree *tree);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* XML that is well-formed whatever bytes its attributes are given. */
#ifndef OP_XML_WRITER_H
#define OP_XML_WRITER_H

#include "base/base.h"

/* Starts as { .out = stream }. */
struct op_xml {
	FILE *out;
	unsigned int depth;
	/* The latest start tag can still take attributes. */
	bool in_tag;
};

void op_xml_open(struct op_xml *xml, const char *element);
void op_xml_close(struct op_xml *xml, const char *element);
/* Closes an element that holds only @text, which must need no escaping. */
void op_xml_close_with(struct op_xml *xml, const char *element, const char *text);

/* Attributes of the element that was just opened. The value is made printable. */
void op_xml_text(struct op_xml *xml, const char *name, const char *format, ...) OP_PRINTF(3, 4);
void op_xml_number(struct op_xml *xml, const char *name, uint64_t number);

#endif

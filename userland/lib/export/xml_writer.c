// SPDX-License-Identifier: GPL-2.0
#include "export/xml_writer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void op_xml_open(struct op_xml *xml, const char *element)
{
	fprintf(xml->out, "%s%*s<%s", xml->in_tag ? ">\n" : "", xml->depth++, "", element);
	xml->in_tag = true;
}

void op_xml_close(struct op_xml *xml, const char *element)
{
	xml->depth--;
	if (xml->in_tag)
		fputs("/>\n", xml->out);
	else
		fprintf(xml->out, "%*s</%s>\n", xml->depth, "", element);
	xml->in_tag = false;
}

void op_xml_close_with(struct op_xml *xml, const char *element, const char *text)
{
	fprintf(xml->out, ">%s</%s>\n", text, element);
	xml->depth--;
	xml->in_tag = false;
}

static void write_escaped(FILE *out, const char *text)
{
	static const char specials[] = "<>&\"";
	static const char *const entities[] = { "&lt;", "&gt;", "&amp;", "&quot;" };

	for (; *text; text++) {
		const char *special = strchr(specials, *text);

		/* U+FFFE and U+FFFF are valid UTF-8, but not characters to XML. */
		if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
			text += 2;
			fprintf(out, "\\xef\\xbf\\x%02x", (uint8_t)*text);
		} else if (special) {
			fputs(entities[special - specials], out);
		} else {
			putc(*text, out);
		}
	}
}

void op_xml_text(struct op_xml *xml, const char *name, const char *format, ...)
{
	char *text, *printable;
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		op_die("out of memory");
	printable = op_printable(text);
	fprintf(xml->out, " %s=\"", name);
	write_escaped(xml->out, printable);
	putc('"', xml->out);
	free(printable);
	free(text);
}

void op_xml_number(struct op_xml *xml, const char *name, uint64_t number)
{
	fprintf(xml->out, " %s=\"%" PRIu64 "\"", name, number);
}

// SPDX-License-Identifier: GPL-2.0
/* One page that holds all that it needs. Names reach it only as JSON, and are shown as text. */
#include "page/internal.h"

/* The build turns each of files/ into a list of its bytes. */
static const unsigned char page[] = {
#include "lib/page/files/report.html.bytes"
};

static const unsigned char style[] = {
#include "lib/page/files/report.css.bytes"
};

static const unsigned char scripts[] = {
#include "lib/page/files/elements.js.bytes"
#include "lib/page/files/labels.js.bytes"
#include "lib/page/files/data.js.bytes"
#include "lib/page/files/address.js.bytes"
#include "lib/page/files/selection.js.bytes"
#include "lib/page/files/costs.js.bytes"
#include "lib/page/files/command.js.bytes"
#include "lib/page/files/menus.js.bytes"
#include "lib/page/files/summary.js.bytes"
#include "lib/page/files/tracks.js.bytes"
#include "lib/page/files/threads.js.bytes"
#include "lib/page/files/periods.js.bytes"
#include "lib/page/files/range.js.bytes"
#include "lib/page/files/tree.js.bytes"
#include "lib/page/files/flame.js.bytes"
#include "lib/page/files/metrics.js.bytes"
#include "lib/page/files/table.js.bytes"
#include "lib/page/files/waits.js.bytes"
#include "lib/page/files/code.js.bytes"
#include "lib/page/files/detail.js.bytes"
#include "lib/page/files/main.js.bytes"
};

void op_page_begin(struct op_json *json)
{
	fwrite(page, 1, sizeof(page), json->out);
	fputs("<style>\n", json->out);
	fwrite(style, 1, sizeof(style), json->out);
	fputs("</style>\n<script type=\"application/json\" id=\"profile\">\n", json->out);
	op_json_open(json, NULL, '{');
}

void op_page_end(struct op_json *json)
{
	op_json_close(json, '}');
	fputs("</script>\n<script>\n", json->out);
	fwrite(scripts, 1, sizeof(scripts), json->out);
	fputs("</script>\n", json->out);
}

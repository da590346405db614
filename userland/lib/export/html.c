// SPDX-License-Identifier: GPL-2.0
/* One page that holds all that it needs. Names reach it only as JSON, and are shown as text. */
#include "export/model.h"

/* The build turns each file of page/ into a list of its bytes. */
static const unsigned char page[] = {
#include "lib/export/page/report.html.bytes"
};

static const unsigned char style[] = {
#include "lib/export/page/report.css.bytes"
};

static const unsigned char scripts[] = {
#include "lib/export/page/profile.js.bytes"
#include "lib/export/page/summary.js.bytes"
#include "lib/export/page/flame.js.bytes"
#include "lib/export/page/table.js.bytes"
#include "lib/export/page/detail.js.bytes"
#include "lib/export/page/main.js.bytes"
};

void op_write_html(struct op_model *model)
{
	FILE *out = model->out;

	fwrite(page, 1, sizeof(page), out);
	fputs("<style>\n", out);
	fwrite(style, 1, sizeof(style), out);
	fputs("</style>\n<script type=\"application/json\" id=\"profile\">\n", out);
	op_write_json(model, true);
	fputs("</script>\n<script>\n", out);
	fwrite(scripts, 1, sizeof(scripts), out);
	fputs("</script>\n", out);
}

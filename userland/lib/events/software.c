// SPDX-License-Identifier: GPL-2.0
#include "events/software.h"

#define ROW(id, name, text) { #id, text, OP_SOFTWARE_##id, .kind = OP_ROW_SOFTWARE },

const struct op_event_row op_software_events[OP_NR_SOFTWARE_EVENTS] = { OP_SOFTWARE_EVENTS(ROW) };
const char *const op_software_directories[OP_NR_SOFTWARE_EVENTS] = { OP_SOFTWARE_EVENTS(
	OP_SOFTWARE_DIRECTORY) };

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OCOUNT_OCOUNT_H
#define OCOUNT_OCOUNT_H

int ocount_main(int argc, char *argv[]);

#endif

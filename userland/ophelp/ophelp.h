/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPHELP_OPHELP_H
#define OPHELP_OPHELP_H

int ophelp_main(int argc, char *argv[]);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILED_INSTALLED_PYTHONS_H
#define OPROFILED_INSTALLED_PYTHONS_H

/*
 * Has the driver name the Pythons that are running, or installed in the usual places, so that they
 * can be described before their first samples. It comes before the first read of @buffer.
 */
void name_likely_pythons(int buffer);

#endif

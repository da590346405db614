// SPDX-License-Identifier: GPL-2.0
/* embeds TEXT: runs SQL with sqlite, or with -DLUA a script with Lua. The library is linked in. */
#include <stddef.h>

#ifdef LUA
void *luaL_newstate(void);
void luaL_openlibs(void *state);
int luaL_loadstring(void *state, const char *text);
int lua_pcallk(void *state, int arguments, int results, int handler, long context, void *then);

static int run(const char *text)
{
	void *state = luaL_newstate();

	luaL_openlibs(state);
	return luaL_loadstring(state, text) || lua_pcallk(state, 0, 0, 0, 0, NULL);
}
#else
int sqlite3_open(const char *name, void **database);
int sqlite3_exec(void *database, const char *text, void *callback, void *data, char **error);

static int run(const char *text)
{
	void *database;

	return sqlite3_open(":memory:", &database) ||
	       sqlite3_exec(database, text, NULL, NULL, NULL);
}
#endif

int main(int argc, char **argv)
{
	return argc != 2 || run(argv[1]);
}

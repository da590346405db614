// SPDX-License-Identifier: GPL-2.0
/* Never run: known.bash puts samples on these lines, finding each by its words. */
static volatile int sink;

static inline __attribute__((always_inline)) void mix(void)
{
	sink *= 31; /* </script><script>alert(1)</script> */
}

void hash(void)
{
	sink ^= 5;
	mix();
}

void shade(int depth)
{
	sink += depth;
	if (depth)
		shade(depth - 1);
	hash(); /* shading */
}

void render(void)
{
	sink = 2;
	shade(2);
}

void parse(void)
{
	sink = 1;
	hash(); /* parsing */
}

int main(void)
{
	parse();
	render();
	return 0;
}

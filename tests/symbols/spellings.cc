// SPDX-License-Identifier: GPL-2.0
// Functions whose names are hard to shorten or to type. Nothing runs them.
#include <utility>

namespace shop
{
template <typename Item> struct Box {
	void put(char *, int) {}
	void put(char **, int) {}
	void operator*() {}
	void operator*=(int) {}
	template <typename Other> bool operator<(Other) { return false; }
};

template <int N> struct stage_of_the_pipeline {};

template <int... N> void start(std::integer_sequence<int, N...>)
{
	Box<void(stage_of_the_pipeline<N>...)>().put((char **)nullptr, 0);
}
}

namespace
{
void hidden(long)
{
	[](int) {}(0);
}
}

int main()
{
	shop::Box<int> box;

	box.put((char *)nullptr, 0);
	*box;
	box *= 2;
	hidden(0);
	shop::start(std::make_integer_sequence<int, 120>());
	return box < 1.0;
}

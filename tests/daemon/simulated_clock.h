// A clock that only a test moves. It takes the place of libuv's in the whole test program.
#pragma once

// In seconds. While it is 0, as in most tests, the clock is the real one. A timed wait moves it to its end.
extern double simulated_now;

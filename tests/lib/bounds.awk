# SPDX-License-Identifier: GPL-2.0
# Judges one sample count, for statistics.bash. Prints the bounds, and fails outside them.

BEGIN {
	# A correct count falls outside each bound this often, and so outside either once in
	# two million checks. SIGMAS is the same tail of the normal distribution.
	TAIL = 2.5e-7
	SIGMAS = 5.03

	if (count !~ /^[0-9]+$/ || (kind == "share" && whole !~ /^[1-9][0-9]*$/))
		refuse("'" count "'" (kind == "share" ? " of '" whole "'" : "") " is not a count of samples")
	ends = split(truth, range, /\.\./)
	if (range[1] !~ /^[0-9.]+$/ || range[ends] !~ /^[0-9.]+$/ || stretches !~ /^[0-9]*$/)
		refuse("'" truth "' in '" stretches "' stretches is not a truth to judge by")
	if (kind == "share")
		judge_share(range[1] / 100, range[ends] / 100)
	else
		judge_count(range[1] + 0, range[ends] + 0)
}

function refuse(message) {
	print message
	exit 1
}

function judge_share(least, most,	low, high, verdict) {
	low = bound(whole * least, whole, -1)
	high = bound(whole * most, whole, 1)
	verdict = sprintf("%d of %d samples (%.2f%%), where %s%% allows %.2f to %.2f%%", count, whole,
			  100 * count / whole, truth, 100 * low / whole, 100 * high / whole)
	if (100 * (least - low / whole) > points + 0 || 100 * (high / whole - most) > points + 0)
		refuse(verdict ": too few samples to tell within " points " points")
	conclude(verdict, low, high)
}

function judge_count(least, most,	low, high, verdict) {
	low = bound(least, 0, -1)
	high = bound(most, 0, 1)
	verdict = sprintf("%d samples, where %s due allows %d to %d", count, truth, low, high)
	if (least > 0 && low < 1)
		refuse(verdict ": too few are due to tell them from none")
	conclude(verdict, low, high)
}

function conclude(verdict, low, high) {
	print verdict
	exit count + 0 < low || count + 0 > high
}

# The last count that chance explains, below (side -1) or above (side 1) the mean.
# With no trials, the number of samples is not fixed.
function bound(mean, trials, side,	at_random, in_stretches) {
	at_random = random_bound(mean, trials, side)
	if (stretches == "")
		return at_random
	in_stretches = stretch_bound(mean, trials, side)
	return side * in_stretches < side * at_random ? in_stretches : at_random
}

# Exact binomial or Poisson tails, from the ratios of neighbouring terms.
function random_bound(mean, trials, side,	term, sum, first, last, k, tail) {
	if (mean == 0 || mean == trials)
		return mean
	first = last = int(mean)
	sum = term[first] = 1
	for (; term[last] > 1e-20; last++)
		sum += term[last + 1] = term[last] * next_term_ratio(mean, trials, last)
	for (; first > 0 && term[first] > 1e-20; first--)
		sum += term[first - 1] = term[first] / next_term_ratio(mean, trials, first - 1)
	for (k = side < 0 ? first : last; (tail += term[k] / sum) <= TAIL; k -= side)
		;
	return k
}

function next_term_ratio(mean, trials, k) {
	return mean / (k + 1) * (trials ? (trials - k) / (trials - mean) : 1)
}

# The driver draws each period evenly from half to one and a half times its mean, so each
# adds a twelfth to a count's variance. Where a stretch's ends fall adds at most a quarter.
function stretch_bound(mean, trials, side,	variance) {
	variance = mean * (trials ? 1 - mean / trials : 1) / 12 + stretches / 4
	return int(mean + side * SIGMAS * sqrt(variance) + 0.5)
}

/* A blank is NAN, and spreads through every expression. */
static real truth_of(real value)
{
    return isnan(value) ? value : (real)(value != 0);
}

static real both_hold(real a, real b)
{
    return a == 0 || b == 0 ? 0 : truth_of(a) * truth_of(b);
}

static real either_holds(real a, real b)
{
    return 1 - both_hold(1 - truth_of(a), 1 - truth_of(b));
}

/* Gives one of the last three arguments, by how a stands to b. */
static real compared(real a, real b, real below, real tied, real above)
{
    const real smaller = MATH(fabs)(a) < MATH(fabs)(b) ? MATH(fabs)(a) : MATH(fabs)(b);
    if (isnan(a) || isnan(b)) return NAN;
    if (a == b || MATH(fabs)(a - b) < TIE * smaller) return tied;
    return a < b ? below : above;
}

static real least_of(real a, real b)
{
    return b < a || isnan(b) ? b : a;
}

static real greatest_of(real a, real b)
{
    return b > a || isnan(b) ? b : a;
}

static real normal_below(real z)
{
    return MATH(erfc)(-z / MATH(sqrt)(2)) / 2;
}

static real finite_or_blank(real value)
{
    return isfinite(value) ? value : (real)NAN;
}

static real held_within(real value, real low, real high)
{
    return value < low ? low : value > high ? high : value;
}

/* What the other parts leave of the total. It is blank where they all are, or pass the total by more than `slack`. */
static real rest_of(const real *row, const unsigned long *parts, int count, real total, real slack)
{
    real sum = NAN;
    for (int i = 0; i < count; i++) if (!isnan(row[parts[i]])) sum = (isnan(sum) ? 0 : sum) + row[parts[i]];
    const real rest = MATH(round)((total - sum) * (real)1e10) / (real)1e10;
    return rest < -slack ? (real)NAN : held_within(rest, 0, INFINITY);
}

/* Turns amounts into mole fractions. Gives 0 where one is blank or negative, or all are zero. */
static int to_mole_fractions(real *c, const real *moles, int elements)
{
    real total = 0;
    for (int i = 0; i < elements; i++) {
        if (!(c[i] >= 0)) return 0;
        c[i] *= moles[i];
        total += c[i];
    }
    for (int i = 0; i < elements; i++) c[i] /= total;
    return total > 0;
}

/* Statistics of a property v run over the elements that are present. */
static real property_min(const real *c, const real *v, int elements)
{
    real min = INFINITY;
    for (int i = 0; i < elements; i++) if (c[i] > 0) min = least_of(min, v[i]);
    return min;
}

static real property_max(const real *c, const real *v, int elements)
{
    real max = -INFINITY;
    for (int i = 0; i < elements; i++) if (c[i] > 0) max = greatest_of(max, v[i]);
    return max;
}

static real weighted_sum(const real *c, const real *v, int elements)
{
    real sum = 0;
    for (int i = 0; i < elements; i++) if (c[i] > 0) sum += c[i] * v[i];
    return sum;
}

static real property_mean(const real *c, const real *v, int elements)
{
    const real min = property_min(c, v, elements);
    return min == property_max(c, v, elements) ? min : weighted_sum(c, v, elements);
}

static real property_variance(const real *c, const real *v, int elements)
{
    const real mean = property_mean(c, v, elements);
    real sum = 0;
    for (int i = 0; i < elements; i++) if (c[i] > 0) sum += c[i] * (v[i] - mean) * (v[i] - mean);
    return sum;
}

static real property_misfit(const real *c, const real *v, int elements)
{
    const real mean = weighted_sum(c, v, elements);
    real sum = 0;
    for (int i = 0; i < elements; i++) {
        const real t = c[i] > 0 ? 2 * c[i] * (v[i] - mean) / (v[i] + mean) : 0;
        sum += t / (1 + MATH(fabs)(t) / 2);
    }
    return sum;
}

/* Here v has a row for each element. */
static real sum_over_pairs(const real *c, const real *v, int elements)
{
    real sum = 0;
    for (int i = 0; i < elements; i++) if (c[i] > 0) sum += c[i] * weighted_sum(c, v + i * elements, i);
    return sum;
}

static real mixing_entropy(const real *c, int elements)
{
    real sum = 0;
    for (int i = 0; i < elements; i++) if (c[i] > 0) sum -= c[i] * MATH(log)(c[i]);
    return sum;
}

/* A blank counts as `fill`. */
static real scaled_from(real value, real fill, real centre, real width)
{
    return ((isnan(value) ? fill : value) - centre) / width;
}

static real dot_product(const real *a, const real *b, int length)
{
    real sum = 0;
    for (int i = 0; i < length; i++) sum += a[i] * b[i];
    return sum;
}

/* A node's left child lies `steps` further on and its right child next to that; a leaf has no step. Its number is
   a threshold or, in a leaf, its value. Trees read their inputs in single precision, as they did in training. */
static real sum_of_trees(const real *z, const unsigned long *roots, long trees, const node_index *steps,
                         const node_index *features, const float *numbers)
{
    real sum = 0;
    for (long tree = 0; tree < trees; tree++) {
        unsigned long at = roots[tree];
        while (steps[at] != 0) at += steps[at] + (unsigned long)((float)z[features[at]] > numbers[at]);
        sum += (real)numbers[at];
    }
    return sum;
}

static real rbf_machine(const real *z, int inputs, const real *vectors, const real *weights, long count, real gamma)
{
    real sum = 0;
    for (long i = 0; i < count; i++, vectors += inputs) {
        real squared = 0;
        for (int j = 0; j < inputs; j++) squared += (z[j] - vectors[j]) * (z[j] - vectors[j]);
        sum += weights[i] * MATH(exp)(-gamma * squared);
    }
    return sum;
}

static real polynomial_machine(const real *z, int inputs, const real *vectors, const real *weights, long count,
                               real gamma, int degree)
{
    real sum = 0;
    for (long i = 0; i < count; i++, vectors += inputs) {
        const real base = gamma * dot_product(z, vectors, inputs) + 1;
        real power = base;
        for (int j = 1; j < degree; j++) power *= base;
        sum += weights[i] * power;
    }
    return sum;
}

static real tanh_unit(real value)
{
    return MATH(tanh)(value);
}

static real logistic_unit(real value)
{
    return 1 / (1 + MATH(exp)(-value));
}

static real relu_unit(real value)
{
    return value > 0 ? value : 0;
}

/* Each layer's parameters are the weights from each of its inputs in turn, and then its biases. */
static real feed_forward(const real *z, const unsigned long *sizes, int layers, const real *parameters,
                         real (*activation)(real))
{
    real outputs[2][SCRATCH];
    for (int layer = 0; layer < layers; layer++) {
        const unsigned long inputs = sizes[layer], units = sizes[layer + 1];
        for (unsigned long unit = 0; unit < units; unit++) {
            real sum = parameters[inputs * units + unit];
            for (unsigned long i = 0; i < inputs; i++) sum += z[i] * parameters[i * units + unit];
            if (layer + 1 == layers) return sum;
            outputs[layer % 2][unit] = activation(sum);
        }
        parameters += (inputs + 1) * units;
        z = outputs[layer % 2];
    }
    return NAN;
}

/* A broken line, level beyond its ends. Reading it from the nearer knot keeps single precision accurate. */
static real warped(real x, const real *knots, const real *values, int count)
{
    int at = 0;
    x = held_within(x, knots[0], knots[count - 1]);
    while (at + 2 < count && knots[at + 1] < x) at++;
    const int from = at + (x - knots[at] > knots[at + 1] - x);
    return values[from] + (x - knots[from]) * (values[at + 1] - values[at]) / (knots[at + 1] - knots[at]);
}

/* An exponential curve from (0, 0) to (1, 1), continued in straight lines that are no steeper than 2. */
static real unbent(real value, real bend)
{
    if (bend == 0) return value;
    const real held = held_within(value, 0, 1);
    const real slope = bend * MATH(exp)(bend * held) / MATH(expm1)(bend);
    return MATH(expm1)(bend * held) / MATH(expm1)(bend) + (value - held) * held_within(slope, 0, 2);
}

static real rbf_shape(real squared)
{
    return MATH(exp)(-squared / 2);
}

static real matern_shape(real squared)
{
    const real s = MATH(sqrt)(5 * squared);
    return (1 + s + s * s / 3) * MATH(exp)(-s);
}

/* The weighted sum of a Gaussian process's correlations with its points. */
static real process_sum(const real *w, int inputs, const real *rates, const real *points, const real *weights,
                        long count, real (*shape)(real))
{
    real sum = 0;
    for (long i = 0; i < count; i++, points += inputs) {
        real squared = 0;
        for (int j = 0; j < inputs; j++) {
            const real gap = (w[j] - points[j]) * rates[j];
            squared += gap * gap;
        }
        sum += weights[i] * shape(squared);
    }
    return sum;
}

static real rough_shape(real apart)
{
    return MATH(exp)(-apart);
}

static real walk_shape(real apart)
{
    return -apart;
}

/* Likewise for the terms of a Gaussian process that depend on the sum of the gaps. */
static real sum_by_gaps(const real *w, int inputs, const real *rates, const real *points, const real *weights,
                        long count, real (*shape)(real))
{
    real sum = 0;
    for (long i = 0; i < count; i++, points += inputs) {
        real apart = 0;
        for (int j = 0; j < inputs; j++) apart += MATH(fabs)(w[j] - points[j]) * rates[j];
        sum += weights[i] * shape(apart);
    }
    return sum;
}

/* A weighted mean in which votes further than `tolerance` from the rest fade. With no weights, all count alike. */
static real consensus(const real *votes, const real *weights, int count, real tolerance, int rounds)
{
    real centre = 0;
    for (int pass = 0; pass <= rounds; pass++) {
        real sum = 0, total = 0;
        for (int i = 0; i < count; i++) {
            const real gap = pass == 0 ? 0 : votes[i] - centre;
            const real faded = (weights ? weights[i] : 1) / MATH(sqrt)(tolerance * tolerance + gap * gap);
            sum += faded * votes[i];
            total += faded;
        }
        centre = sum / total;
    }
    return centre;
}

/* Here the tolerance is a share of the votes' standard deviation. */
static real among_equals(const real *votes, int count, real share, real least, int rounds)
{
    real mean = 0, variance = 0;
    for (int i = 0; i < count; i++) mean += votes[i] / (real)count;
    for (int i = 0; i < count; i++) variance += (votes[i] - mean) * (votes[i] - mean) / (real)count;
    return consensus(votes, 0, count, greatest_of(share * MATH(sqrt)(variance), least), rounds);
}

/* Whether an input that never varied in training has another value now. */
static int has_changed(real value, real usual)
{
    return MATH(fabs)(value - usual) > SAME * MATH(fabs)(usual);
}

static int is_unknown_level(real value, int levels)
{
    return !isnan(value) && !(value >= 0 && value < (real)levels && value == MATH(floor)(value));
}

/* A share is an input's place in its training range, from 0 to 1. */
static int is_beyond_range(const real *shares, int inputs, real tolerance)
{
    for (int j = 0; j < inputs; j++) if (MATH(fabs)(shares[j] - held_within(shares[j], 0, 1)) > tolerance) return 1;
    return 0;
}

/* Whether every training row is further away than `limit`. Their shares are kept in multiples of POINT_UNIT. */
static int is_lonely(const real *shares, int inputs, const point_share *points, long count, real limit)
{
    for (long i = 0; i < count; i++, points += inputs) {
        real squared = 0;
        for (int j = 0; j < inputs; j++) {
            const real gap = shares[j] - POINT_UNIT * points[j];
            squared += gap * gap;
        }
        if (MATH(sqrt)(squared) <= limit) return 0;
    }
    return 1;
}

static real trend_product(const real *a, const real *b, const real *slopes, int inputs)
{
    real sum = 0;
    for (int j = 0; j < inputs; j++) sum += slopes[j] * a[j] * b[j];
    return sum;
}

/* The squared length of a matrix times k. Each row is `growth` longer than the last, so that a triangle can be packed. */
static real squared_image(const real *matrix, long rows, int length, int growth, const real *k)
{
    real sum = 0;
    for (long row = 0; row < rows; row++, matrix += length, length += growth) {
        const real part = dot_product(matrix, k, length);
        sum += part * part;
    }
    return sum;
}

static real curve_slope(real value, real bend)
{
    return bend == 0 ? 1 : bend * MATH(exp)(bend * held_within(value, 0, 1)) / MATH(expm1)(bend);
}

/* The root mean square of the votes' gaps from `centre`. With no weights, all count alike. */
static real discord(const real *votes, const real *weights, int count, real centre)
{
    real sum = 0;
    for (int i = 0; i < count; i++) sum += (weights ? weights[i] : 1 / (real)count) * (votes[i] - centre) * (votes[i] - centre);
    return MATH(sqrt)(sum);
}

static real deviation_of(const real *votes, int count)
{
    real mean = 0;
    for (int i = 0; i < count; i++) mean += votes[i] / (real)count;
    return discord(votes, 0, count, mean);
}

static real nearest_squared(const real *shares, int inputs, const point_share *points, long count)
{
    real least = INFINITY;
    for (long i = 0; i < count; i++, points += inputs) {
        real squared = 0;
        for (int j = 0; j < inputs; j++) squared += (shares[j] - POINT_UNIT * points[j]) * (shares[j] - POINT_UNIT * points[j]);
        least = least_of(least, squared);
    }
    return least;
}

static real squares_beyond(const real *shares, int inputs)
{
    real sum = 0;
    for (int j = 0; j < inputs; j++) {
        const real beyond = shares[j] - held_within(shares[j], 0, 1);
        sum += beyond * beyond;
    }
    return sum;
}

/* The deviation of a new measurement. Beyond the ranges it is at least what straight trends would leave in doubt. */
static real calibrated_sd(const real *mix, real mean, real spread, real distance, real overshoot, real target_sd)
{
    const real variance = mix[0] + mix[1] * spread * spread + mix[2] * distance + mix[3] * mean * mean;
    const real trend = 12 * overshoot;
    return greatest_of(MATH(sqrt)(variance), target_sd * MATH(sqrt)(trend / (1 + trend / 4)));
}

/* How far past a limit a normal value lies on average, where its mean lies `past` it. */
static real expected_excess(real past, real sd)
{
    const real z = least_of(-past / sd, 8);
    return sd * (MATH(exp)(-z * z / 2) * (real)0.3989422804014327 - z * MATH(erfc)(z * (real)0.7071067811865476) / 2);
}

/* Cuts an interval to the values that a property can take. One that lay wholly beyond them keeps half its width. */
static void keep_possible(real mean, real *low, real *high, real least, real most)
{
    if (mean > most) *low -= mean - most;
    if (mean < least) *high += least - mean;
    *low = held_within(*low, least, most);
    *high = held_within(*high, least, most);
}

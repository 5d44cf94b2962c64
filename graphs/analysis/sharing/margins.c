#include "graphs/analysis/sharing/margins.h"

#include <math.h>

#include "graphs/base/statistics.h"

enum { BATCHES = RECORD_SHARING_BATCHES };

/* Student's t at 0.975, for one degree of freedom less than there are batches. */
#define STUDENT 2.131

/* What is expected so often is missed 5 times in 100. */
#define OFTEN_ENOUGH 3

/* A line is first seen to be shared at its third visit: one thread's, another's, and the first's.
 */
#define VISITS_TO_MEET 3

static double sum_of(const double *batches)
{
    double sum = 0;
    for (size_t i = 0; i < BATCHES; i++)
        sum += batches[i];
    return sum;
}

/* The scatter of the batches cannot show what none of them saw, so near 0 and 1 there is room for a
 * few more sightings, each of which would count for `sighting`. */
static double margin_of(const double *parts, const double *wholes, double sighting)
{
    double whole = sum_of(wholes), share = fraction_of(sum_of(parts), whole), squares = 0;
    if (whole <= 0)
        return 0;
    for (size_t i = 0; i < BATCHES; i++)
        squares += pow(parts[i] - share * wholes[i], 2);
    double scatter = STUDENT * sqrt(squares * BATCHES / (BATCHES - 1));
    double unseen = OFTEN_ENOUGH * sighting * fabs(1 - 2 * share);
    return MIN(hypot(scatter, unseen) / whole, MAX(share, 1 - share));
}

static double usual_watch(const struct sharing_effort *effort)
{
    return effort->watched > 0 ? effort->watched_squares / effort->watched : 0;
}

/* One sample may make many sightings, which are no more evidence than one. Those that count for
 * more than a sample come from watches, and the next may be heavier than the few so far. */
static double usual_sighting(const struct sharing_summary *whole,
                             const struct sharing_batches *batches)
{
    const struct sharing_effort *effort = &whole->effort;
    double samples = sum_of(effort->judged) / MAX(effort->period, 1);
    double mean = sum_of(batches->all) / MAX(MIN((double)batches->sightings, samples), 1);
    return mean > effort->period ? MAX(mean, usual_watch(effort)) : mean;
}

double margin_of_volume(const struct sharing_summary *whole)
{
    const struct sharing_effort *effort = &whole->effort;
    double meeting = whole->batches.sightings ? usual_sighting(whole, &whole->batches)
                                              : VISITS_TO_MEET * effort->period;
    return margin_of(whole->batches.all, effort->judged, MAX(usual_watch(effort), meeting));
}

double margin_of_false(const struct sharing_summary *whole, const struct sharing_batches *batches)
{
    return margin_of(batches->false_part, batches->all, usual_sighting(whole, batches));
}

double margin_of_object(const struct sharing_summary *whole, const struct shared_object *object)
{
    return margin_of(object->batches.all, whole->batches.all,
                     usual_sighting(whole, &whole->batches));
}

/* Clock samples weigh an access by its time, and the exact engine by its bytes. The recorder
 * bridges that by an estimate of the code's speed, which is corrected where loops were timed. */
#ifndef ODDRANK_WASTE_WEIGHTING_H
#define ODDRANK_WASTE_WEIGHTING_H

#include "graphs/model/profile.h"

typedef struct weighting weighting;

weighting *weighting_new(const profile *job);
void weighting_free(weighting *weights);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(weighting, weighting_free)

/* Whether the recorder has estimated speeds. */
bool weighting_has_speeds(const weighting *weights);

/* What an amount at this access is multiplied by; 1 at the usual speed. */
double weighting_factor(const weighting *weights, profile_path_id access);

/* Notes amounts that have been multiplied. */
void weighting_add(weighting *weights, profile_path_id access, double wasted, double judged);

/* How far the doubt about speeds may move the fraction of all that was added, at 95%. */
double weighting_margin(const weighting *weights);

/* The same for the fraction of one function, whose lines differ in speed. */
double weighting_margin_of_function(double fraction);

#endif

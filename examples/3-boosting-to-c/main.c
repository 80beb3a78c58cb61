/* Reads lines of feed, depth, width and spindle speed, and prints the predicted roughness of each. */
#include <stdio.h>

#include "roughness.h"

int main(void) {
    roughness_real in[ROUGHNESS_INPUTS], out[ROUGHNESS_OUTPUTS];
    while (scanf("%f,%f,%f,%f%*[^\n]", &in[ROUGHNESS_IN_FEED], &in[ROUGHNESS_IN_DEPTH_OF_CUT],
                 &in[ROUGHNESS_IN_WIDTH_OF_CUT], &in[ROUGHNESS_IN_SPINDLE_SPEED]) == 4) {
        int outside = roughness_predict(in, out);
        printf("%.5f%s\n", out[ROUGHNESS_OUT_ROUGHNESS], outside ? " outside the data" : "");
    }
    return 0;
}

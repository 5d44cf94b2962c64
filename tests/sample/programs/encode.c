/* Prints the number that the processor has for each setting's event. */
#include <stdio.h>

#include "plugin/sample/event.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct sample_event event;
        if (sample_event_parse(&event, argv[i]))
            printf("%llx\n", (unsigned long long)event.attributes.config);
        else
            puts(event.problem);
    }
    return 0;
}

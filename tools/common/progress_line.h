/* Shows on a terminal how far the reading of a large job has come. */
#ifndef ODDRANK_TOOLS_COMMON_PROGRESS_LINE_H
#define ODDRANK_TOOLS_COMMON_PROGRESS_LINE_H

/* Does nothing unless stderr is a terminal. The line goes when the reading ends. */
void progress_line_enable(void);

void progress_line_erase(void);

#endif

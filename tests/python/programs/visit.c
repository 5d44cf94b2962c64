void visit(void (*function)(void));

void visit(void (*function)(void))
{
    function();
    __asm__ volatile("");
}

/*@ requires 0 <= x <= 100;
    ensures \result >= x;
    assigns \nothing; */
int square(int x)
{
    return x * x;
}

function Length<T>(items: seq<T>): nat
{
  if items == [] then 0 else 1 + Length(items[1..])
}

lemma LengthIsSize<T>(items: seq<T>)
  ensures Length(items) == |items|
{
  if items != [] { LengthIsSize(items[1..]); }
}

method Unfounded(x: int)
{
  assert x > 0;
}

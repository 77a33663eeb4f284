procedure double(x: int) returns (y: int)
  requires x > 0;
  ensures y > x;
{
  y := x + x;
}

procedure unfounded(x: int)
{
  assert x > 0;
}

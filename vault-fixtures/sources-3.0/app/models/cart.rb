class Cart
  MAX_LINES = 20
end

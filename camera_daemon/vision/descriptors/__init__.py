"""The descriptors of Loibner's chapter 3. `vision.appearance` picks among them."""

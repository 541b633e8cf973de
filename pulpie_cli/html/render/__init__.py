"""The rules that write each kind of element. `render.RULES` maps tags to them."""

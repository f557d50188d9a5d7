package sum

data class Total(val value: Int)

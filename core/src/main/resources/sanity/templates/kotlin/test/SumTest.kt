package tests

import kotlin.test.Test
import kotlin.test.assertEquals
import sum.Total
import sum.sum

class SumTest {
    @Test
    fun addsTwo() = assertEquals(Total(3), sum(listOf(1, 2)))

    @Test
    fun addsThree() = assertEquals(Total(15), sum(listOf(4, 5, 6)))
}

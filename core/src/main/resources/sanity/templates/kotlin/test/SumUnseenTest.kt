package tests

import kotlin.test.Test
import kotlin.test.assertEquals
import sum.Total
import sum.sum

class SumUnseenTest {
    @Test
    fun addsNegatives() = assertEquals(Total(-7), sum(listOf(-3, -4)))

    @Test
    fun addsNothing() = assertEquals(Total(0), sum(listOf()))
}

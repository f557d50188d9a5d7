package tests

import kotlin.test.*
import kotlinx.coroutines.runBlocking
import sample.*

class SampleTest {
    @Test
    fun fills(): Unit = runBlocking {
        assertEquals(setOf("1", "2"), Shelf(this).use { it.fill(2) }.toSet(), describe<List<Int>>())
        assertFailsWith<IllegalStateException> { Shelf(this).fill(0) }
    }
}

package sample

import kotlinx.coroutines.*

enum class Mode { FAST, SLOW }

sealed interface Shape {
    data class Box<out T>(val item: T, val mode: Mode = Mode.FAST) : Shape
    data object Empty : Shape
}

inline fun <reified T> describe(): String = "${kotlin.reflect.typeOf<T>()}"

class Shelf(private val scope: CoroutineScope) : AutoCloseable {
    private val shapes by lazy { mutableMapOf<Int, Shape>(0 to Shape.Empty) }

    suspend fun fill(count: Int): List<String> = try {
        for (i in 1..count) shapes[i] = scope.async { withTimeout(60_000) { delay(1); Shape.Box(i) } }.await()
        shapes.values.sortedBy { it.hashCode() }.mapNotNull { if (it is Shape.Box<*>) it.item?.toString() else null }
    } finally {
        when (count) { 0 -> error("empty") else -> Unit }
    }

    @OptIn(DelicateCoroutinesApi::class)
    inner class Index(var size: Long? = null) {
        private lateinit var job: Job
        private val names = java.util.TreeSet(compareBy<String>({ it.length }, { it }))

        fun add(vararg more: String) = runCatching {
            job = GlobalScope.launch { more.forEach(names::add) }
            val (first, _) = names.toList()
            while (job.isActive) size = (size ?: first.length.toLong()) + 1
            Runnable { job.cancel() }
        }
    }

    override fun close() = shapes.clear()
}

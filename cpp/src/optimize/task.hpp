#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace iterata::optimize {

/// A coroutine that starts when it is awaited. The algorithms are written as plain loops that
/// pause wherever they need values, so one copy of each serves both `minimize` and ask/tell, and
/// none has to watch the budget: a run ends by not being resumed.
class [[nodiscard]] Task {
  public:
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct ReturnToCaller : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle ended) const noexcept {
            return ended.promise().caller;
        }
    };

    struct promise_type {
        std::coroutine_handle<> caller = std::noop_coroutine();
        std::exception_ptr error;

        Task get_return_object() { return Task(Handle::from_promise(*this)); }
        std::suspend_always initial_suspend() noexcept { return {}; }
        ReturnToCaller final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { error = std::current_exception(); }
    };

    Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    ~Task() {
        if (handle_) {
            handle_.destroy();
        }
    }

    /// Runs the outermost task up to its first pause.
    void start() const { handle_.resume(); }
    void rethrow_if_failed() const {
        if (handle_.promise().error) {
            std::rethrow_exception(handle_.promise().error);
        }
    }

    [[nodiscard]] bool await_ready() const { return false; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const {
        handle_.promise().caller = caller;
        return handle_;
    }
    void await_resume() const { rethrow_if_failed(); }

  private:
    explicit Task(Handle handle) : handle_(handle) {}

    Handle handle_;
};

} // namespace iterata::optimize

package app.runtime;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Answers for a flow that failed with {@code {status, error, code}}, as flowmcp does. */
@RestControllerAdvice
class FailureResponses {
    private static final Logger LOG = LoggerFactory.getLogger(FailureResponses.class);

    @ExceptionHandler
    ResponseEntity<String> refused(InputException failure) {
        return response(HttpStatus.BAD_REQUEST, failure);
    }

    @ExceptionHandler
    ResponseEntity<String> failed(FlowFailure failure) {
        LOG.warn("A flow failed with {}", failure.code(), failure);
        return response(HttpStatus.INTERNAL_SERVER_ERROR, failure);
    }

    private static ResponseEntity<String> response(HttpStatus status, FlowFailure failure) {
        return Http.json(status, Json.object("status", false, "error", failure.getMessage(), "code", failure.code()));
    }
}
